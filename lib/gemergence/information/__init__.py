"""Estimates of one quantity, conditional mutual information, that assume no model.

I(source; target | given) is how much the source tells of the target beyond what is given, in nats.
`neighbours` estimates it for numbers on a scale, and `counts` for symbols. Each can test it too.
`products` is a polynomial regression, for systems too wide for either.
`history` chooses how many lags to give, and `limits` refuses what they can't estimate.
"""
