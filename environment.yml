# QGIS 3.44 with everything that the tests and benchmarks compare against.
channels: [conda-forge, nodefaults]
dependencies:
  - qgis=3.44
  - scipy
  - matplotlib-base
  - jinja2
  - charset-normalizer
  - scikit-learn
  - joblib
  - networkx
  - pandas
  - distributed
  - esda
  - libpysal
  - pip
  - setuptools
  - wheel
  - pytest
