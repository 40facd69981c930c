"""What a trained model can do beyond predicting: confidences, explanations, and sharing work."""
