"""An encoder-decoder with its vocabulary, for the architectures that write text."""
