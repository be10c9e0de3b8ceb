# micromamba create -f environment.yml && micromamba activate knfst
name: knfst
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.11.* # the version that the tests run on
  - matplotlib-base >=3.9
  - numba >=0.61
  - numpy >=2.0
  - pandas >=2.2.3
  - pillow >=11
  - scikit-learn >=1.6
  - scipy >=1.14
  - pip
  - pip:
      # conda-forge has no Snakemake. This installs it, and the rest that pyproject.toml lists.
      - --editable .
