# The team server. docs/self-hosting.md says how to run it.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN CTX_BUILD_PIE=1 cargo build --release --locked --bin ctx && mkdir -m 0700 /data

# It has git for `ctx admin export` and `import`, curl for the health check, and the public authorities for TLS.
FROM buildpack-deps:bookworm-scm
COPY --from=build /source/target/release/ctx /usr/local/bin/ctx
COPY --from=build --chown=10001:10001 /data /data
ENV CONTEXO_DATA_ROOT=/data CONTEXO_LISTEN_ADDR=:8080 CONTEXO_LOG_FORMAT=json
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/ready"]
ENTRYPOINT ["ctx"]
CMD ["serve"]
