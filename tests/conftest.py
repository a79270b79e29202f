import os

# Test workers that each start a BLAS thread per core take nearly twice as long.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
