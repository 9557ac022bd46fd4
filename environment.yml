# conda env create -f environment.yml && conda activate gemergence
name: gemergence
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - hatchling>=1.27
  - editables
  - cloudpickle>=3
  - ipykernel>=6.29
  - joblib>=1.5
  - matplotlib-base>=3.9
  - nbconvert-core>=7.16.5
  - nbformat>=5.10
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2.2
  - papermill>=2.6
  - pillow>=10
  - platformdirs>=4
  - psutil>=5.9.4
  - scipy>=1.15
  - seaborn-base>=0.13.2
  - statsmodels>=0.14.2
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - distributed>=2025.1
  - furo>=2024.8
  - myst-nb>=1.2
  - sphinx>=8
  - mesa>=3.3
  - networkx>=3.3
  - hypothesis>=6.100
  - mypy>=1.13
  - pytest>=8.3
  - ruff>=0.8
variables:
  # Tells the Makefile to use this environment and not to build .venv.
  GEMERGENCE_CONDA: "1"
