"""Problems and solutions in the formats of GPU MODE, FlashInfer-Bench and SOL-ExecBench."""
