"""The simulated benchmarks."""

import aspire.scene  # noqa: F401  (It chooses the GL back end, which must happen before MuJoCo is imported.)
