FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/anchorgate UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home anchorgate && install -d -o anchorgate -m 700 /data
COPY --from=build /opt/anchorgate /opt/anchorgate
ENV PATH=/opt/anchorgate/bin:$PATH ANCHORGATE_HOME=/data ANCHORGATE_HOST=0.0.0.0
USER anchorgate
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-I", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["anchorgate"]
CMD ["serve"]
