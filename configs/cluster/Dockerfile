# From the checkout: docker build -f configs/cluster/Dockerfile -t YOUR-REGISTRY/aspire .
FROM python:3.13-slim-bookworm
COPY . /opt/aspire
RUN /opt/aspire/scripts/setup && apt-get update -qq && apt-get install -y -qq wget
ENV PATH=/opt/aspire/.venv/bin:$PATH RAY_USAGE_STATS_ENABLED=0
