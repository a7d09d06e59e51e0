packages:
  - packages/*
  - tools/*

# Both ship their binaries in packages of their own.
allowBuilds:
  esbuild: false
  koffi: false
