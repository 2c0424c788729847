"""What architectures share in correcting. It needs no torch."""
