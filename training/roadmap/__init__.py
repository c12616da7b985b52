"""The `roadmap` recipe: segmenter, reader, F-Net and I-Net."""
