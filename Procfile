release: spillwire migrate
web: spillwire web --host 0.0.0.0 --port ${PORT:-8000}
worker: spillwire worker
