# covkeeper with git, for CI services whose jobs run in an image.
FROM rust:1.95.0-alpine3.22 AS build
RUN apk add --no-cache musl-dev
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY src src
RUN cargo build --release --locked

FROM alpine:3.22
RUN apk add --no-cache ca-certificates git
COPY --from=build /source/target/release/covkeeper /usr/local/bin/
WORKDIR /project
ENTRYPOINT ["covkeeper"]
