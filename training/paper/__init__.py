"""The `paper` recipe: VGG16, InceptionV3 and an LSTM."""
