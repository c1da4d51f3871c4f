# Builds this repository, or any project that depends on countersign.
FROM node:20.20.2-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts
RUN ln -s "$(node --print "path.dirname(require.resolve('countersign/package.json'))")/dist/worker/main.js" .main.js

FROM node:20.20.2-bookworm-slim
# Temporal's native core trusts the system's certificates, and this image has none.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app .
USER node
ENTRYPOINT ["node", ".main.js"]
