"""Reading folders and archives of images."""
