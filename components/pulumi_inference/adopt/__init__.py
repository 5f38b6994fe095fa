"""Takes over a service that KServe's controller or Motor's deployer has made, and keeps its pods."""
