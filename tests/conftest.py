import gc

# Manifests are many small objects without cycles. Looking for cycles less often is quicker.
gc.set_threshold(100_000)
