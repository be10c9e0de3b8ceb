"""Principal axes in kernel space, and pre-images."""
