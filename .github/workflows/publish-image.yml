# Publishes the action's image for each release, so that users can skip building it in every job.
name: publish image

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  publish:
    name: Publish
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      packages: write # To push the image.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build
        run: docker build --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --tag wheelgate .
      - name: Check that the tag names this version
        run: |
          version=$(docker run --rm --entrypoint /opt/wheelgate/bin/wheelgate wheelgate --version)
          test "$version" = "wheelgate ${GITHUB_REF_NAME#v}"
      - name: Push
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
          TOKEN: ${{ github.token }}
        run: |
          image="${REGISTRY:?Set the variable IMAGE_REGISTRY to the container registry of this GitHub}/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker tag wheelgate "$image"
          docker push "$image"
