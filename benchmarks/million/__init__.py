"""Pages, start-up and the idle worker with many packages and orders stored: python -m benchmarks.million --help"""
