name: resect
services:
  console:
    build:
      context: ..
      dockerfile: packaging/Dockerfile
    # The owner of the workspace, so that the files stay theirs.
    user: ${RESECT_USER:-1000:1000}
    # Reaps what the projects' tests leave behind.
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ${RESECT_WORKSPACE:?set it to the folder of your projects}:/workspace
      - home:/opt/home
    environment:
      RESECT_BASE_URL: ${RESECT_BASE_URL:-http://ollama:11434}
      RESECT_API_TYPE: ${RESECT_API_TYPE:-}
      RESECT_MODEL: ${RESECT_MODEL:-}
      RESECT_API_KEY: ${RESECT_API_KEY:-}
  ollama:
    image: ollama/ollama
    profiles: [ollama]
    volumes:
      - models:/root/.ollama
volumes:
  home:
  models:
