FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/labelkeep
WORKDIR /source
COPY requirements/run.txt requirements/
RUN /opt/labelkeep/bin/pip install --no-cache-dir --no-deps --requirement requirements/run.txt
COPY . .
RUN /opt/labelkeep/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
RUN apt-get update && apt-get install --yes --no-install-recommends cups-client && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home labelkeep && install -d -o labelkeep -g labelkeep -m 700 /data
COPY --from=build /opt/labelkeep /opt/labelkeep
ENV PATH=/opt/labelkeep/bin:$PATH LABELKEEP_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["labelkeep", "serve", "--host", "0.0.0.0", "--port", "8000"]
