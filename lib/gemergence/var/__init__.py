"""The fitted vector autoregression (VAR): its lags, order, tests and diagnostics."""
