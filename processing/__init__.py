"""The QGIS side: the provider, the algorithms, and the layers and styles that they share."""
