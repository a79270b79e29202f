# quantreg's centiles for centiles.py: Rscript centiles.R FOLDER
# The spline's degrees of freedom are chosen for each level by AIC, with a penalty of 3.
suppressMessages({
  library(quantreg)
  library(splines)
})
folder <- commandArgs(TRUE)[1]
levels <- c(0.05, 0.25, 0.5, 0.75, 0.95)
for (file in list.files(folder, "^[0-9]+$", full.names = TRUE)) {
  columns <- matrix(readBin(file, "double", file.size(file) / 8), ncol = 2)
  x <- columns[, 1]
  t <- columns[, 2]
  bases <- lapply(c(1:6, 8, 10, 12, 16), function(df) ns(x, df))
  curves <- sapply(levels, function(level) {
    fits <- lapply(bases, function(basis) suppressWarnings(rq(t ~ basis, level)))
    fitted(fits[[which.min(sapply(fits, AIC, k = 3))]])
  })
  writeBin(as.double(curves), paste0(file, ".centiles"))
}
