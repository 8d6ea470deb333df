FROM node:24.22.1-slim@sha256:55fb5f5a527ea2c5c4a95f963e48ef90aa38c7b346054fdc8ee9957a2b55d205 AS build
WORKDIR /app
COPY package.json package-lock.json ./
# Without scripts: `prepare` needs the sources, which come later so that this layer stays cached.
RUN npm ci --ignore-scripts
COPY build.js tsconfig.json ./
COPY src ./src
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24.22.1-slim@sha256:55fb5f5a527ea2c5c4a95f963e48ef90aa38c7b346054fdc8ee9957a2b55d205
ENV NODE_ENV=production
# Left alone, glibc keeps the memory of large buffers, and that of V8's compilers, long after it is freed.
ENV MALLOC_ARENA_MAX=1
ENV MALLOC_MMAP_THRESHOLD_=32768
WORKDIR /app
# The bundle needs none of them. They are here for their licences, and for scanners.
COPY --from=build /app/node_modules ./node_modules
COPY --from=build /app/dist ./dist
COPY package.json LICENSE ./
COPY manifests ./manifests
# A number, so that the kubelet can verify runAsNonRoot.
USER 1000:1000
EXPOSE 9443 8080
# These flags of V8 keep memory down. Without them:
#   --heap-growing-percent    the heap grows to four times what is in use
#   --max-semi-space-size     the nursery is large
#   --v8-pool-size            each of several threads holds spare memory
#   --no-separate-gc-phases   the nursery swells by tens of MiB while the heap is marked
#   --memory-saver-mode       the heap's pages stay part empty
ENTRYPOINT ["node", "--heap-growing-percent=15", "--max-semi-space-size=4", "--v8-pool-size=1", "--no-separate-gc-phases", "--memory-saver-mode", "/app/dist/cli/main.js"]
CMD ["--help"]
