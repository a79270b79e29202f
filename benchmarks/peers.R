# Times one R peer for the benchmarks: Rscript peers.R FOLDER PACKAGE JOB PREDICTORS SIGMA
arguments <- commandArgs(TRUE)
package <- arguments[2]
if (!requireNamespace(package, quietly = TRUE)) quit(status = 3)
suppressMessages(library(package, character.only = TRUE))
options(np.messages = FALSE)
path <- function(name) file.path(arguments[1], name)
load <- function(name) readBin(path(name), "double", file.size(path(name)) / 8)
p <- as.integer(arguments[4])
sigma <- as.numeric(arguments[5])
x <- matrix(load("x"), ncol = p, byrow = TRUE)
at <- matrix(load("at"), ncol = p, byrow = TRUE)
t <- load("t")
x1 <- x[, 1]
frame <- as.data.frame(x)
smooth <- if (p == 1) t ~ s(V1, bs = "cr", k = 40) else t ~ s(V1, V2, k = 60)

job <- switch(paste(package, arguments[3]),
  "KernSmooth mean" = function() {
    locpoly(x1, t, degree = 0, bandwidth = sigma, gridsize = nrow(at), range.x = c(0, 1), truncate = FALSE)$y
  },
  "KernSmooth cv" = function() dpill(x1, t),
  "KernSmooth density" = function() {
    joint <- bkde2D(cbind(x1, t), c(sigma, 0.1), c(200, 200), list(c(0, 1), c(-3, 3)))$fhat
    base::t(joint / (rowSums(joint) * 6 / 199))
  },
  "hdrcde density" = function() {
    grid <- seq(-3, 3, length.out = 200)
    base::t(cde(x1, t, deg = 0, a = sigma, b = 0.1, x.margin = at[, 1], y.margin = grid)$z)
  },
  "np mean" = function() {
    fitted(npreg(bws = rep(sigma, p), txdat = frame, tydat = t, exdat = as.data.frame(at)))
  },
  "mgcv gam" = function() predict(gam(smooth, data = frame, method = "REML"), as.data.frame(at)),
  "mgcv bam" = function() predict(bam(smooth, data = frame, discrete = TRUE), as.data.frame(at)),
  "np cv" = function() npregbw(xdat = frame, ydat = t)$bw,
  "locfit mean" = function() {
    predict(locfit.raw(x, t, alpha = c(0, 2.5 * sigma), deg = 0, kern = "gauss", maxk = 2000), at)
  }
)

times <- c()
while (sum(times) < 1 && length(times) < 15) {
  times <- c(times, sum(system.time(result <- job())[1:2]))
}
writeBin(c(max(min(times), 0.001), as.double(result)), path("result"))
