# Build it in the folder that the production tarball unpacks to:
#   docker build -f share/Dockerfile -t combline .
FROM eclipse-temurin:17-jre

# Hadoop's client needs a user that has a name.
RUN useradd --uid 10001 --create-home combline

COPY bin /opt/combline/bin
COPY lib /opt/combline/lib
COPY LICENSE THIRD-PARTY.txt /opt/combline/

ENV PATH=/opt/combline/bin:$PATH \
    COMBLINE_OPTS=-XX:MaxRAMPercentage=70 \
    COMBLINE_LOG_FORMAT=json

USER 10001
# Mount the folder that has combline.yaml here.
WORKDIR /etc/combline
# The config needs `monitor.host: 0.0.0.0` for this port to be reachable.
EXPOSE 9476
ENTRYPOINT ["combline"]
CMD ["run"]
