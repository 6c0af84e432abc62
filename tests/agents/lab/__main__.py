"""Runs the tests whose names hold the first argument, and ends with a count."""

import sys
import unittest


def main(pattern: str) -> int:
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*"]
    result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(loader.discover("."))
    failed = len({test.id() for test, _ in result.failures + result.errors})
    passed = result.testsRun - len(result.skipped) - failed
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
