FROM python:3.11-slim
RUN --mount=type=bind,target=/source pip install --no-cache-dir /source
RUN useradd --uid 10001 --create-home jianbao
USER 10001
ENTRYPOINT ["jianbao"]
