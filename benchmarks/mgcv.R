# mgcv's fit and its standard error, for each problem in a table of rows and one of points.
suppressMessages(library(mgcv))
files <- commandArgs(TRUE)
rows <- read.csv(files[1])
points <- read.csv(files[2])
answer <- function(rows, points) {
  k <- min(40, nrow(rows) %/% 3)
  formula <- if (is.null(rows$x2)) t ~ s(x1, bs = "cr", k = k) else t ~ s(x1, x2, k = 60)
  family <- if (all(rows$t %in% 0:1)) binomial else gaussian
  model <- gam(formula, family, rows, method = "REML")
  as.data.frame(predict(model, points, type = "response", se.fit = TRUE))
}
answers <- Map(answer, split(rows, rows$problem), split(points, points$problem))
write.csv(do.call(rbind, answers), files[3], row.names = FALSE)
