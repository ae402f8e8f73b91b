# docker build -t svmea . && docker run --rm -p 127.0.0.1:8501:8501 svmea
ARG BASE=python:3.15-slim
FROM ${BASE}

ENV PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    PIP_ROOT_USER_ACTION=ignore \
    NUMBA_CACHE_DIR=/home/svmea/.cache/numba

COPY requirements.txt /src/
RUN pip install --requirement /src/requirements.txt
COPY . /src
RUN pip install --no-deps /src && rm -r /src && useradd --create-home --uid 10001 svmea

USER svmea
WORKDIR /home/svmea
# Compile the solver now. On another kind of processor, numba compiles it again at start-up.
RUN python -c "from svmea_core.study.warm_up import warm_up; warm_up()"

# Every interface of the container; `-p 127.0.0.1:...` keeps it to the host's loopback.
ENV STREAMLIT_SERVER_ADDRESS=0.0.0.0
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8501/_stcore/health')"]
ENTRYPOINT ["svmea"]
CMD ["--port", "8501", "--no-browser"]
