import gc

from tests.fired_checks import FiredChecks

pytest_plugins = ["tests.time_limits"]

# Manifests are many small objects without cycles. Looking for cycles less often is quicker.
gc.set_threshold(100_000)


def pytest_configure(config):
    config.pluginmanager.register(FiredChecks(config))
