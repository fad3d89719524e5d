# Any image with Go, a shell and CA roots will do.
ARG BUILDER=golang:1.26

# The builder runs natively and cross-compiles, so no platform needs emulation.
FROM --platform=$BUILDPLATFORM $BUILDER AS build
ARG TARGETARCH
ARG VERSION=dev
ARG REVISION=unknown
ARG BUILD_DATE=unknown
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    stamp=github.com/prometheus/common/version && \
    CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath -o /out/hpa-doctor \
      -ldflags "-s -w -X $stamp.Version=$VERSION -X $stamp.Revision=$REVISION -X $stamp.BuildDate=$BUILD_DATE" \
      ./cmd/hpa-doctor

FROM scratch
ARG VERSION=dev
ARG REVISION=unknown
LABEL org.opencontainers.image.title="hpa-doctor" \
      org.opencontainers.image.description="Says which HorizontalPodAutoscaler is broken, why, and what fixes it" \
      org.opencontainers.image.version=$VERSION \
      org.opencontainers.image.revision=$REVISION
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /out/hpa-doctor /usr/local/bin/hpa-doctor
ENV PATH=/usr/local/bin
# A number, or the kubelet could not confirm runAsNonRoot.
USER 65534:65534
EXPOSE 19472
ENTRYPOINT ["/usr/local/bin/hpa-doctor"]
