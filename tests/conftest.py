"""With two tests at once, the peers' own threads would only wait for each other. MLflow must not call out."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MLFLOW_DISABLE_TELEMETRY="true")
