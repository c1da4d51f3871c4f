# Builds this repository, or any project that depends on countersign. See docs/production.md.
# The full image has git and ssh, which a dependency from a git URL needs.
FROM node:24.16.0-bookworm AS build
# pnpm asks before it prunes, unless it runs in CI.
ENV CI=true
WORKDIR /app
COPY . .
RUN --mount=type=ssh if [ -e pnpm-lock.yaml ]; then \
      npx --yes pnpm@10.34.11 install --frozen-lockfile && npx --yes pnpm@10.34.11 prune --prod --ignore-scripts; \
    else \
      npm ci && npm prune --omit=dev --ignore-scripts; \
    fi
RUN ln -s "$(node --print "path.dirname(require.resolve('countersign/package.json'))")/dist/worker/main.js" .main.js

FROM node:24.16.0-bookworm-slim
# Temporal's native core trusts the system's certificates, and this image has none.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app .
USER node
ENTRYPOINT ["node", ".main.js"]
