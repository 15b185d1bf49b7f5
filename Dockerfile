# docs/deployment.md explains the arguments and the mirrors.
ARG NODE_IMAGE=node:22-bookworm-slim
ARG UV_IMAGE=astral/uv:0.9

# What this stage makes is JavaScript and WebAssembly, so it runs natively when building for another processor.
FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS build
ARG NPM_CONFIG_REGISTRY
WORKDIR /src
COPY . .
RUN npm ci \
  && mkdir /app \
  && tar -xzf "$(npm pack --silent --ignore-scripts | tail -n 1)" -C /app --strip-components=1 \
  && cp package-lock.json /app
WORKDIR /app
RUN npm ci --omit=dev --ignore-scripts --workspaces=false

FROM ${UV_IMAGE} AS uv

FROM ${NODE_IMAGE}
# With a Python here, uvx need not download one.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates python3 tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /data \
  && ln -s /app/bin/switchboard.js /usr/local/bin/switchboard
COPY --from=uv /uv /uvx /usr/local/bin/
COPY --from=build /app /app

ENV SWITCHBOARD_HOME=/data SWITCHBOARD_HOST=0.0.0.0 NPM_CONFIG_CACHE=/data/cache/npm UV_CACHE_DIR=/data/cache/uv
USER node
WORKDIR /data
VOLUME /data
EXPOSE 8787
HEALTHCHECK --start-period=2m CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.SWITCHBOARD_PORT || 8787}/healthz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "switchboard"]
CMD ["start"]
