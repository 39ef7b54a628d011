# From the repository's root: docker build --file packaging/Dockerfile --tag resect .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY src src
RUN cargo install --locked --path . --root /installed

FROM node:22-bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*
# For projects that bring no environment of their own. The folder `home` serves any user that the container is run as.
RUN python3 -m venv /opt/gates \
    && /opt/gates/bin/pip install --no-cache-dir pytest ruff mypy \
    && install --directory --mode 1777 /opt/home /workspace
COPY --from=build /installed/bin/resect /usr/local/bin/resect
ENV HOME=/opt/home VIRTUAL_ENV=/opt/gates PATH=/opt/gates/bin:$PATH
USER node
WORKDIR /workspace
EXPOSE 8080
ENTRYPOINT ["resect"]
CMD ["web", "--host", "0.0.0.0", "--no-open"]
