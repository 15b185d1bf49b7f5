# docs/deployment.md explains the arguments and the mirrors.
ARG NODE_IMAGE=node:22-bookworm-slim

# What this stage makes is JavaScript and WebAssembly, so it runs natively when building for another processor.
FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS build
ARG NPM_CONFIG_REGISTRY
ARG TARGETARCH
WORKDIR /src
COPY . .
RUN npm ci && node scripts/packages/app.js /app linux "$TARGETARCH"

FROM ${NODE_IMAGE} AS base
# The home of `node` is open to all, since the gateway runs as whoever owns the volume.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates python3-pip python3-venv tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /data \
  && chmod 1777 /home/node

# This is a stage of its own, so that a mirror's password does not reach the image's history.
FROM base AS python
ARG PIP_INDEX_URL
COPY deploy/image/requirements.txt .
RUN pip install --no-cache-dir --root /python -r requirements.txt

FROM base
COPY --from=python /python /
COPY --from=build /app /app
COPY deploy/image/switchboard /usr/local/bin/
RUN chmod 755 /usr/local/bin/switchboard

ENV SWITCHBOARD_PACKAGE=image SWITCHBOARD_HOME=/data SWITCHBOARD_HOST=0.0.0.0 HOME=/home/node \
  NPM_CONFIG_CACHE=/data/cache/npm UV_CACHE_DIR=/data/cache/uv UV_PYTHON_INSTALL_DIR=/data/cache/python
WORKDIR /data
VOLUME /data
EXPOSE 8787
HEALTHCHECK --start-period=2m CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.SWITCHBOARD_PORT || 8787}/healthz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "switchboard"]
CMD ["start"]
