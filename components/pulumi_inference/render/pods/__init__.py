"""The parts that model servers, pickers and tokenizers build their pods from."""
