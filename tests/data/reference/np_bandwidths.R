# Writes np_bandwidths.csv: what R's np chooses on the sample data. From the project's root:
#   Rscript tests/data/reference/np_bandwidths.R
suppressMessages(library(np))
options(np.messages = FALSE)
set.seed(1)

one_row <- function(file, x, t, method, degree) {
  data <- read.csv(file.path("sample_data", file))
  xdat <- data.frame(lapply(data[x], as.numeric))
  ydat <- as.numeric(data[[t]])
  if (method == "density-cv") {
    found <- npcdensbw(xdat = xdat, ydat = ydat, bwmethod = "cv.ml", nmulti = 5)
    widths <- list(found$xbw, signif(found$ybw, 6))
  } else {
    found <- npregbw(
      xdat = xdat, ydat = ydat, regtype = c("lc", "ll")[degree + 1],
      bwmethod = c(cv = "cv.ls", aicc = "cv.aic")[[method]], nmulti = 5
    )
    widths <- list(found$bw, "")
  }
  data.frame(
    file, x = paste(x, collapse = " "), t, method, degree,
    sigma = paste(signif(widths[[1]], 6), collapse = " "), sigma_t = widths[[2]]
  )
}

every_rule <- function(...) {
  rbind(
    one_row(..., "cv", 0), one_row(..., "cv", 1), one_row(..., "aicc", 0), one_row(..., "aicc", 1),
    one_row(..., "density-cv", 0)
  )
}

table <- rbind(
  every_rule("nile.csv", "year", "volume"),
  every_rule("engel.csv", "income", "foodexp"),
  every_rule("branches.csv", "x", "t"),
  one_row("grid.csv", c("x1", "x2"), "t", "cv", 0)
)
write.csv(table, "tests/data/reference/np_bandwidths.csv", row.names = FALSE, quote = FALSE)
