---
lockfileVersion: '9.0'

importers:

  .:
    configDependencies: {}
    packageManagerDependencies:
      pnpm:
        specifier: 12.32.0
        version: 12.32.0

packages:

  '@pnpm/exe.android-arm64@12.32.0':
    resolution: {integrity: sha512-D6hEqZRLZMqp+HoU8eDz/7RMf4z6eXpuj7Im36wu0khzyWk7StjxEyTWDONZTDjFmj7lMcHlsPEhsAmE9gYxwQ==}
    cpu: [arm64]
    os: [android]

  '@pnpm/exe.android-x64@12.32.0':
    resolution: {integrity: sha512-YM6eaujfTnr0mGrBr8CtH2A9tDmzCmn2WH7nBZARdD2UJRvzuh45MvgmCfcwJYTJpXQx7HmIFNLOYLC0hKLUww==}
    cpu: [x64]
    os: [android]

  '@pnpm/exe.darwin-arm64@12.32.0':
    resolution: {integrity: sha512-TTWDhyK0ZBGpTPcRh4cvJSAmm2aW8/+F2ACcPdr7bmdg375BRqKn/hjNQqnHVHjZ4r6luIQ9X1h6lOYsh+vicA==}
    cpu: [arm64]
    os: [darwin]

  '@pnpm/exe.darwin-x64@12.32.0':
    resolution: {integrity: sha512-2P/myy9mGGMzfnYQI5CS30jJV31zFEFwd7Pr9qysX79UqNLRQ4hi49DVPSnULc71mxGao5M2eF/pzNj0zs0Ysg==}
    cpu: [x64]
    os: [darwin]

  '@pnpm/exe.freebsd-x64@12.32.0':
    resolution: {integrity: sha512-EFtoEZgmJq9B7fyVyT5KtFmSsCtHUbc+vI/sOM+Vb/2Jg9/GIq315qTPhB8mGamSpSDrHEhBhphnEFcF6pHSkA==}
    cpu: [x64]
    os: [freebsd]

  '@pnpm/exe.linux-arm64-musl@12.32.0':
    resolution: {integrity: sha512-Z5tn3FXb2Q1/FjPBLgaaSVWBkvr26ylNja4rhhzCKrJqwUUqcuNTl/8nj9qXWDNGyd2PfMjglWVToxuw2TDb0Q==}
    cpu: [arm64]
    os: [linux]
    libc: [musl]

  '@pnpm/exe.linux-arm64@12.32.0':
    resolution: {integrity: sha512-IpJWj8XFGRYnH509APQ/Gx8f1LakJ9O62PpV2qUwNIPy+8+oNE7Ox+7Xn1flNdX9XcTS0ru7FbgI0P3NTMAEvA==}
    cpu: [arm64]
    os: [linux]
    libc: [glibc]

  '@pnpm/exe.linux-loong64@12.32.0':
    resolution: {integrity: sha512-b4mhD4NA9UmC3qHnzd6MJ3PdV7eXbr6DdLP4p+636qHbrvvmdbxy+MPom4rjt6k+6BK4AuK7d2SpN5GyFsgnoA==}
    cpu: [loong64]
    os: [linux]
    libc: [glibc]

  '@pnpm/exe.linux-ppc64@12.32.0':
    resolution: {integrity: sha512-6B33m+MEbjYBC7D+T2hc00A36AIqAPnyOKfy2j8Fs0BbA8RgImMndTbbmsV8Ftgy5uBBNrQe9xT/OWX/p/CUlg==}
    cpu: [ppc64]
    os: [linux]
    libc: [glibc]

  '@pnpm/exe.linux-riscv64@12.32.0':
    resolution: {integrity: sha512-+Ojs86rbVhkC2pnQsw1VmSfjvaW+cPdpbDEXammFCFm+uHRJKaSlHTNQAolAyXIEPbD0xeDLjtR5BI7nSD7FCw==}
    cpu: [riscv64]
    os: [linux]
    libc: [glibc]

  '@pnpm/exe.linux-s390x@12.32.0':
    resolution: {integrity: sha512-6PEUCoeJyANQ2zeDNVheytaABqlJiQeNEtKshRu9/YQy9NnSM3OQdgUik+fsWfmI1XZbcBSAhTZX9hPFGNVlTQ==}
    cpu: [s390x]
    os: [linux]
    libc: [glibc]

  '@pnpm/exe.linux-x64-musl@12.32.0':
    resolution: {integrity: sha512-3EqqWYrkAdUZdahKaZ9Crs2saZw/3mvCJqlj2Giv1128FBt23mMTZGJxIIDl84zlTbSrbMZVUeum0lXMM7AA2Q==}
    cpu: [x64]
    os: [linux]
    libc: [musl]

  '@pnpm/exe.linux-x64@12.32.0':
    resolution: {integrity: sha512-vizTZQbkZUrV1dpgCJf3driaohfK2bNaIq6NR1Vu7iv3rnXbWzev44dprTCowFMUW9nICB7q8sbYtoxToFwvjA==}
    cpu: [x64]
    os: [linux]
    libc: [glibc]

  '@pnpm/exe.netbsd-x64@12.32.0':
    resolution: {integrity: sha512-a3YqxyGFXE5UiYFgqVB2D11kY3gpwmicEieVij7MYhRTgyohJOUPgNHJzHaUnjH4SYnjnoOZyW+xqkUEBoFj9g==}
    cpu: [x64]
    os: [netbsd]

  '@pnpm/exe.win32-arm64@12.32.0':
    resolution: {integrity: sha512-f7J4yFLxsPc5L/GNDkR4waaeimr9qDqLWTXP2+sxMk2jKUXjIaJGLcBj8FeheV2Xu/qCd/8x275vt3yU32XWTg==}
    cpu: [arm64]
    os: [win32]

  '@pnpm/exe.win32-x64@12.32.0':
    resolution: {integrity: sha512-9lM4uQ5AJ60XOkPXIl5NZSG5EDpbZ8BokrMoivSNo8hla57265sJmBIR9L8Wc18WOi5RV6Rwg/ExnF+zFErrQw==}
    cpu: [x64]
    os: [win32]

  pnpm@12.32.0:
    resolution: {integrity: sha512-YaWcplsKcwGl1zElD3L54tXY9Hs4TOO74A3NsBIvNq4eYizVrglIxs5+N5Hg/RXBiWF4h6+LraJ2kcWYQhjLcA==}
    engines: {node: '>=18'}
    hasBin: true

snapshots:

  '@pnpm/exe.android-arm64@12.32.0':
    optional: true

  '@pnpm/exe.android-x64@12.32.0':
    optional: true

  '@pnpm/exe.darwin-arm64@12.32.0':
    optional: true

  '@pnpm/exe.darwin-x64@12.32.0':
    optional: true

  '@pnpm/exe.freebsd-x64@12.32.0':
    optional: true

  '@pnpm/exe.linux-arm64-musl@12.32.0':
    optional: true

  '@pnpm/exe.linux-arm64@12.32.0':
    optional: true

  '@pnpm/exe.linux-loong64@12.32.0':
    optional: true

  '@pnpm/exe.linux-ppc64@12.32.0':
    optional: true

  '@pnpm/exe.linux-riscv64@12.32.0':
    optional: true

  '@pnpm/exe.linux-s390x@12.32.0':
    optional: true

  '@pnpm/exe.linux-x64-musl@12.32.0':
    optional: true

  '@pnpm/exe.linux-x64@12.32.0':
    optional: true

  '@pnpm/exe.netbsd-x64@12.32.0':
    optional: true

  '@pnpm/exe.win32-arm64@12.32.0':
    optional: true

  '@pnpm/exe.win32-x64@12.32.0':
    optional: true

  pnpm@12.32.0:
    optionalDependencies:
      '@pnpm/exe.android-arm64': 12.32.0
      '@pnpm/exe.android-x64': 12.32.0
      '@pnpm/exe.darwin-arm64': 12.32.0
      '@pnpm/exe.darwin-x64': 12.32.0
      '@pnpm/exe.freebsd-x64': 12.32.0
      '@pnpm/exe.linux-arm64': 12.32.0
      '@pnpm/exe.linux-arm64-musl': 12.32.0
      '@pnpm/exe.linux-loong64': 12.32.0
      '@pnpm/exe.linux-ppc64': 12.32.0
      '@pnpm/exe.linux-riscv64': 12.32.0
      '@pnpm/exe.linux-s390x': 12.32.0
      '@pnpm/exe.linux-x64': 12.32.0
      '@pnpm/exe.linux-x64-musl': 12.32.0
      '@pnpm/exe.netbsd-x64': 12.32.0
      '@pnpm/exe.win32-arm64': 12.32.0
      '@pnpm/exe.win32-x64': 12.32.0

---
lockfileVersion: '9.0'

settings:
  autoInstallPeers: true
  excludeLinksFromLockfile: false

importers:

  .:
    devDependencies:
      '@biomejs/biome':
        specifier: 2.6.13
        version: 2.6.13
      '@changesets/cli':
        specifier: 3.2.0
        version: 3.2.0
      '@types/node':
        specifier: 26.6.13
        version: 26.6.13
      fast-check:
        specifier: 5.0.1
        version: 5.0.1
      oxc-parser:
        specifier: 0.166.0
        version: 0.166.0
      pbf:
        specifier: ^5.2.1
        version: 5.2.1
      playwright-core:
        specifier: 1.66.1
        version: 1.66.1
      publint:
        specifier: 0.3.25
        version: 0.3.25
      tsup:
        specifier: 9.0.0
        version: 9.0.0(postcss@8.5.36)(typescript@7.1.2)(yaml@2.9.1)
      turbo:
        specifier: 2.11.20
        version: 2.11.20
      typescript:
        specifier: 7.1.2
        version: 7.1.2
      vitest:
        specifier: 5.1.2
        version: 5.1.2(@types/node@26.6.13)(vite@8.4.6(@types/node@26.6.13)(esbuild@0.28.2)(yaml@2.9.1))

  packages/annotate:
    dependencies:
      '@alexaltea/capstone-js':
        specifier: ^5.0.9
        version: 5.0.9
      '@perfloom/binaries':
        specifier: workspace:^
        version: link:../binaries
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/dwarf':
        specifier: workspace:^
        version: link:../dwarf
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/symbolize':
        specifier: workspace:^
        version: link:../symbolize
      iced-x86:
        specifier: ^1.21.0
        version: 1.21.0

  packages/binaries:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/elf':
        specifier: workspace:^
        version: link:../elf
      '@perfloom/elf-buildid':
        specifier: workspace:^
        version: link:../elf-buildid
      '@perfloom/jitdump':
        specifier: workspace:^
        version: link:../jitdump
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/runtimes':
        specifier: workspace:^
        version: link:../runtimes
      xz-decompress:
        specifier: ^0.2.3
        version: 0.2.3

  packages/bytes: {}

  packages/callgrind-writer:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records

  packages/cli:
    dependencies:
      '@alexaltea/capstone-js':
        specifier: ^5.0.9
        version: 5.0.9
      '@perfloom/annotate':
        specifier: workspace:^
        version: link:../annotate
      '@perfloom/binaries':
        specifier: workspace:^
        version: link:../binaries
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/callgrind-writer':
        specifier: workspace:^
        version: link:../callgrind-writer
      '@perfloom/counters':
        specifier: workspace:^
        version: link:../counters
      '@perfloom/elf':
        specifier: workspace:^
        version: link:../elf
      '@perfloom/elf-buildid':
        specifier: workspace:^
        version: link:../elf-buildid
      '@perfloom/firefox-writer':
        specifier: workspace:^
        version: link:../firefox-writer
      '@perfloom/flamegraph-writer':
        specifier: workspace:^
        version: link:../flamegraph-writer
      '@perfloom/fleet':
        specifier: workspace:^
        version: link:../fleet
      '@perfloom/gcc-profile-writer':
        specifier: workspace:^
        version: link:../gcc-profile-writer
      '@perfloom/java-demangle':
        specifier: workspace:^
        version: link:../java-demangle
      '@perfloom/jit-inject':
        specifier: workspace:^
        version: link:../jit-inject
      '@perfloom/jitdump':
        specifier: workspace:^
        version: link:../jitdump
      '@perfloom/llvm-profile-writer':
        specifier: workspace:^
        version: link:../llvm-profile-writer
      '@perfloom/perf-format':
        specifier: workspace:^
        version: link:../perf-format
      '@perfloom/pipeline':
        specifier: workspace:^
        version: link:../pipeline
      '@perfloom/pprof-writer':
        specifier: workspace:^
        version: link:../pprof-writer
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/profile-io':
        specifier: workspace:^
        version: link:../profile-io
      '@perfloom/recorder':
        specifier: workspace:^
        version: link:../recorder
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/replay':
        specifier: workspace:^
        version: link:../replay
      '@perfloom/script-writer':
        specifier: workspace:^
        version: link:../script-writer
      '@perfloom/symbolize':
        specifier: workspace:^
        version: link:../symbolize
      '@perfloom/viewer':
        specifier: workspace:^
        version: link:../viewer
      commander:
        specifier: ^15.1.0
        version: 15.1.0
      gecko-profiler-demangle:
        specifier: 0.4.0
        version: 0.4.0
      iced-x86:
        specifier: ^1.21.0
        version: 1.21.0
      koffi:
        specifier: ^3.5.1
        version: 3.5.1
    devDependencies:
      rolldown:
        specifier: 1.6.0
        version: 1.6.0
    optionalDependencies:
      '@duckdb/node-api':
        specifier: 2.0.1-r.2
        version: 2.0.1-r.2

  packages/counters:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/perf-format':
        specifier: workspace:^
        version: link:../perf-format
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      koffi:
        specifier: ^3.5.1
        version: 3.5.1

  packages/dwarf:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes

  packages/elf:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes

  packages/elf-buildid:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/elf':
        specifier: workspace:^
        version: link:../elf

  packages/firefox-writer:
    dependencies:
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
    devDependencies:
      '@firefox-devtools/profiler-cli':
        specifier: 0.10.0
        version: 0.10.0

  packages/flamegraph-writer:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/viewer':
        specifier: workspace:^
        version: link:../viewer

  packages/fleet:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/perf-format':
        specifier: workspace:^
        version: link:../perf-format
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      hyparquet:
        specifier: ^1.35.6
        version: 1.35.6
      hyparquet-writer:
        specifier: 0.17.0
        version: 0.17.0
    optionalDependencies:
      '@duckdb/node-api':
        specifier: 2.0.1-r.2
        version: 2.0.1-r.2

  packages/gcc-profile-writer:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/llvm-profile-writer':
        specifier: workspace:^
        version: link:../llvm-profile-writer
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records

  packages/java-demangle: {}

  packages/jit-inject:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/jitdump':
        specifier: workspace:^
        version: link:../jitdump
      '@perfloom/perf-format':
        specifier: workspace:^
        version: link:../perf-format
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/replay':
        specifier: workspace:^
        version: link:../replay
      '@perfloom/runtimes':
        specifier: workspace:^
        version: link:../runtimes

  packages/jitdump:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/runtimes':
        specifier: workspace:^
        version: link:../runtimes

  packages/jvmti-agent:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes

  packages/llvm-profile-writer:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records

  packages/perf-format:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
    devDependencies:
      zstddec:
        specifier: ^0.3.4
        version: 0.3.4

  packages/pipeline:
    dependencies:
      '@perfloom/annotate':
        specifier: workspace:^
        version: link:../annotate
      '@perfloom/binaries':
        specifier: workspace:^
        version: link:../binaries
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/fleet':
        specifier: workspace:^
        version: link:../fleet
      '@perfloom/perf-format':
        specifier: workspace:^
        version: link:../perf-format
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/profile-io':
        specifier: workspace:^
        version: link:../profile-io
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/replay':
        specifier: workspace:^
        version: link:../replay
      '@perfloom/symbolize':
        specifier: workspace:^
        version: link:../symbolize

  packages/pprof-writer:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      pbf:
        specifier: ^5.2.1
        version: 5.2.1

  packages/profile:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/runtimes':
        specifier: workspace:^
        version: link:../runtimes

  packages/profile-io:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/runtimes':
        specifier: workspace:^
        version: link:../runtimes
      valibot:
        specifier: ^1.6.0
        version: 1.6.0(typescript@7.1.2)

  packages/recorder:
    dependencies:
      '@perfloom/binaries':
        specifier: workspace:^
        version: link:../binaries
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/elf-buildid':
        specifier: workspace:^
        version: link:../elf-buildid
      '@perfloom/perf-format':
        specifier: workspace:^
        version: link:../perf-format
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/runtimes':
        specifier: workspace:^
        version: link:../runtimes

  packages/records: {}

  packages/replay:
    dependencies:
      '@perfloom/binaries':
        specifier: workspace:^
        version: link:../binaries
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/jitdump':
        specifier: workspace:^
        version: link:../jitdump
      '@perfloom/perf-format':
        specifier: workspace:^
        version: link:../perf-format
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/unwind':
        specifier: workspace:^
        version: link:../unwind

  packages/runtimes:
    dependencies:
      '@jridgewell/trace-mapping':
        specifier: ^0.3.31
        version: 0.3.31
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/elf':
        specifier: workspace:^
        version: link:../elf
      '@perfloom/java-demangle':
        specifier: workspace:^
        version: link:../java-demangle
      '@perfloom/jvmti-agent':
        specifier: workspace:^
        version: link:../jvmti-agent
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records

  packages/script-writer:
    dependencies:
      '@perfloom/binaries':
        specifier: workspace:^
        version: link:../binaries
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/pipeline':
        specifier: workspace:^
        version: link:../pipeline
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/replay':
        specifier: workspace:^
        version: link:../replay
      '@perfloom/symbolize':
        specifier: workspace:^
        version: link:../symbolize

  packages/symbolize:
    dependencies:
      '@perfloom/binaries':
        specifier: workspace:^
        version: link:../binaries
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/dwarf':
        specifier: workspace:^
        version: link:../dwarf
      '@perfloom/elf':
        specifier: workspace:^
        version: link:../elf
      '@perfloom/java-demangle':
        specifier: workspace:^
        version: link:../java-demangle
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
      '@perfloom/runtimes':
        specifier: workspace:^
        version: link:../runtimes
      gecko-profiler-demangle:
        specifier: 0.4.0
        version: 0.4.0

  packages/unwind:
    dependencies:
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/dwarf':
        specifier: workspace:^
        version: link:../dwarf
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records

  packages/viewer:
    dependencies:
      '@perfloom/annotate':
        specifier: workspace:^
        version: link:../annotate
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../bytes
      '@perfloom/firefox-writer':
        specifier: workspace:^
        version: link:../firefox-writer
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../records
    devDependencies:
      esbuild:
        specifier: ^0.28.2
        version: 0.28.2
      puppeteer-core:
        specifier: ^26.3.0
        version: 26.3.0

  tools/bench:
    dependencies:
      '@perfloom/binaries':
        specifier: workspace:^
        version: link:../../packages/binaries
      '@perfloom/bytes':
        specifier: workspace:^
        version: link:../../packages/bytes
      '@perfloom/callgrind-writer':
        specifier: workspace:^
        version: link:../../packages/callgrind-writer
      '@perfloom/counters':
        specifier: workspace:^
        version: link:../../packages/counters
      '@perfloom/flamegraph-writer':
        specifier: workspace:^
        version: link:../../packages/flamegraph-writer
      '@perfloom/fleet':
        specifier: workspace:^
        version: link:../../packages/fleet
      '@perfloom/jvmti-agent':
        specifier: workspace:^
        version: link:../../packages/jvmti-agent
      '@perfloom/perf-format':
        specifier: workspace:^
        version: link:../../packages/perf-format
      '@perfloom/pipeline':
        specifier: workspace:^
        version: link:../../packages/pipeline
      '@perfloom/pprof-writer':
        specifier: workspace:^
        version: link:../../packages/pprof-writer
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../../packages/profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../../packages/records
      '@perfloom/replay':
        specifier: workspace:^
        version: link:../../packages/replay
      '@perfloom/symbolize':
        specifier: workspace:^
        version: link:../../packages/symbolize

  tools/calibrate:
    dependencies:
      '@perfloom/binaries':
        specifier: workspace:^
        version: link:../../packages/binaries
      '@perfloom/pipeline':
        specifier: workspace:^
        version: link:../../packages/pipeline
      '@perfloom/profile':
        specifier: workspace:^
        version: link:../../packages/profile
      '@perfloom/records':
        specifier: workspace:^
        version: link:../../packages/records

  tools/stepper:
    dependencies:
      '@perfloom/elf-buildid':
        specifier: workspace:^
        version: link:../../packages/elf-buildid
      '@perfloom/perf-format':
        specifier: workspace:^
        version: link:../../packages/perf-format
      '@perfloom/records':
        specifier: workspace:^
        version: link:../../packages/records

packages:

  '@alexaltea/capstone-js@5.0.9':
    resolution: {integrity: sha512-9zyms5plb9efC0nAc+PUtlYbQNI7e56spP+SuJKHqQA8pLIZ7vgw+Q2E1i1gwcfwqj9VZiWxF6iX1AJ/Y9HSzA==}

  '@biomejs/biome@2.6.13':
    resolution: {integrity: sha512-dSSwpdbpwQ84KG9P3+ntL3OFM1gsGG1zcInLnPOoQaxj0fqzPiiWxq7LhDFl2TgZKU7vdSTeUtjH4zYDjii88Q==}
    engines: {node: '>=14.21.3'}
    hasBin: true

  '@biomejs/cli-android-arm64@2.6.13':
    resolution: {integrity: sha512-Uu6metUq8M61Dz7Mk3oWMkzhhC6Mbq8X6HSZLlyYGXAFg9pDTTDggqiSltF2Rgnehy2Y4l7Okpd0sNTpgoUEVg==}
    engines: {node: '>=14.21.3'}
    cpu: [arm64]
    os: [android]

  '@biomejs/cli-android-x64@2.6.13':
    resolution: {integrity: sha512-lddQop25FcFleZYJQ8uoZ2Hi33qd5B1s/NdHWC1/Q4A1iLYNFvIAMVI2R0tMD/9u/S/RKyNrA7orlSTEHNI4rg==}
    engines: {node: '>=14.21.3'}
    cpu: [x64]
    os: [android]

  '@biomejs/cli-darwin-arm64@2.6.13':
    resolution: {integrity: sha512-tqNG/eWVZuAA5bLW9t6YdGXUoh5A7+VFwJQwJwwd1gLLK+xgVsFcuPS0GpCx7KktbvNjrpUg/Jy33Fm7VjwrYw==}
    engines: {node: '>=14.21.3'}
    cpu: [arm64]
    os: [darwin]

  '@biomejs/cli-darwin-x64@2.6.13':
    resolution: {integrity: sha512-Q4/xtXQgGzXSL+MXHvTUz12O6KGU09zwy/9Yu7/nYBHDlM/nnWZ7zLbffEojy25OHIaQci4nGNDCCJYEktkQ5g==}
    engines: {node: '>=14.21.3'}
    cpu: [x64]
    os: [darwin]

  '@biomejs/cli-linux-arm64-musl@2.6.13':
    resolution: {integrity: sha512-AiX+c77Y2bZHHE4my6AgP+sRjJkD5ZBrCI4j0oDXE/fPnjvQQYXLi0wnu9Pq332ZnL3h99SRKd4cQHGl8DsxdA==}
    engines: {node: '>=14.21.3'}
    cpu: [arm64]
    os: [linux]
    libc: [musl]

  '@biomejs/cli-linux-arm64@2.6.13':
    resolution: {integrity: sha512-5TUk4B+CM/pNP1/JUu/tTaRIEEZcXgsUuxDKu6DpA73Y1DmUXs1jedbXXy9qWti1OtTGkjAboLT+vJJTB0Ow1A==}
    engines: {node: '>=14.21.3'}
    cpu: [arm64]
    os: [linux]
    libc: [glibc]

  '@biomejs/cli-linux-x64-musl@2.6.13':
    resolution: {integrity: sha512-/iSp3P6XSO53s/41dqE89b5GB7c9ORX5WtlWniyzfk6Vsa+Lj8JzbHyMhzC7V1Q1LCWaLkWAbnCH1MEjC2r4aw==}
    engines: {node: '>=14.21.3'}
    cpu: [x64]
    os: [linux]
    libc: [musl]

  '@biomejs/cli-linux-x64@2.6.13':
    resolution: {integrity: sha512-kyQ4lUqMVyKW8nyAZFnTPRIsZVNws8tsKwShhAMWeGrHzD5ll1U2N811MW1r5TABIolGRmbB9NqGcLZWyZXMpA==}
    engines: {node: '>=14.21.3'}
    cpu: [x64]
    os: [linux]
    libc: [glibc]

  '@biomejs/cli-win32-arm64@2.6.13':
    resolution: {integrity: sha512-4rgnhfmcia6iq2pZpHA8jnSXTZeqJqJSmzjUxCQ/r2b9SzDD3JOk9zCNH8Zan+s8rMXzfmi073EdiMLAm4/qhg==}
    engines: {node: '>=14.21.3'}
    cpu: [arm64]
    os: [win32]

  '@biomejs/cli-win32-x64@2.6.13':
    resolution: {integrity: sha512-V38mVyJ3WBZMCCKF58hHc1/upQnB2QvNNpCs9fPLY7mfp29M6H7ew2ZXn70HA6XrzoS+vfsPJDnm6OQAA4LsEA==}
    engines: {node: '>=14.21.3'}
    cpu: [x64]
    os: [win32]

  '@changesets/apply-release-plan@8.2.0':
    resolution: {integrity: sha512-ZtItaDXkswepcTn4U8smOs66iRvsIzqhTLAe3YmMA7rgmqr2DYsIFk83PZP8mbjGRtDQS8FQLskYwle17VLA7A==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/assemble-release-plan@7.1.0':
    resolution: {integrity: sha512-n76HJimMhHsB2ILp4yom0teNOtBBhU1qu5z/ni0+TdB52Ogkh1i1xnBfGPQv2Kd3b6TrPfvzg1M+Wg8Sdh7AgA==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/changelog-git@1.0.1':
    resolution: {integrity: sha512-FdS99KzRb4fVUCeMcXcIyUCa6wkUHVyIqFEd1joVERZ+dOVHV77Aq4owRKnfb5LDJ1Ank1ZY+9b0qJG6jGHDIg==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/cli@3.2.0':
    resolution: {integrity: sha512-nvhvc22zwAbkKSmI41TWmPRpd749zFxabr8rxl7cV8cUrp5N5d8o+I3QhOR3tjjypweY1QpV0b4Q2FEeqzeAfA==}
    engines: {node: ^22.11 || ^24 || >=26, npm: '>=10.9.0', pnpm: '>=10.0.0', yarn: '>=4.5.2'}
    hasBin: true

  '@changesets/config@4.1.0':
    resolution: {integrity: sha512-uS45o0lR2ZcfTIIzFkYJbcYnftXgBuGMcqAf7oQhw+6MUvKh2BkP/Ohqjm01ewmxuCPAtaPjO1w8blyGqVPeEw==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/errors@1.0.0':
    resolution: {integrity: sha512-ElN/mEzn6zmETgjwf5MclCMa9ef59sAR0lfO8VSYIsiRvbC2FbLB/92EoYw10Sl0kGixxHFiJZUSv7dA+YpR8g==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/format@0.1.3':
    resolution: {integrity: sha512-zTZrJbfY81+/MsXsey6i3jQjpApz4PqRQ+nouHGDJhCa5sKCExwR9mZFQ/67lMsqZDNy2G2v3wTbzOmZ56EtaQ==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/get-dependents-graph@3.0.1':
    resolution: {integrity: sha512-aQRU6496Fr+oqs1YuPUvCI8IxLksbsNuPCil6D3KyObYNiDh1TH9vGde3KZw+rfseLEJcmFlx6UsOcxi4ZUx2w==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/git@4.0.2':
    resolution: {integrity: sha512-xvmmbY4+qI3VnbBKbMEUECpiIKN6DL1HSDRQgTpm/yyZIuqDrhktSAWfdFwIitPD5psTZG44tNxNUnebkqjIOw==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/parse@1.1.0':
    resolution: {integrity: sha512-1c3Y1Xjw3z+DZrHuzV6qZjZE1GnyWswOkVWzhB0MkyY6s/WZb7HdckmMMvrFXVj0Fx7gwFsPyZDHa1Gsag+2EQ==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/pre@3.0.1':
    resolution: {integrity: sha512-4LXYgB0jPeL/NRLzuDDFW+cTrPmr+9HJM0bV9baRlDvoy5Lt+dTxArg9SMfqeKkWKNMxDNg2RcZI2vw4BJAJLw==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/read@1.1.0':
    resolution: {integrity: sha512-kIvkNosIN/qsv63ik9nlL0tr15faYbQFY/qPG73RpOfhvXQ3E/xdqzvtRQXEtNp0G5JW8KOV+1p7M/xT8fFf1A==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/should-skip-package@1.0.1':
    resolution: {integrity: sha512-dWyV0BrdwMYEhUYOa/qqjiXak/G/YKNJJj9bJQXFW9mwar0edWf/IZUmNpFqjKB/lEopbepvrQkXdR6Gx0jgWw==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/types@7.1.0':
    resolution: {integrity: sha512-UmpOTft7EIMCJRpLy5oy8rLNXdyhTBMMOaNi5t4B/2zEiluyys3pKc1jBXDE22SXmmwMgKtJ/m2qxgD/w1iJJA==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@changesets/write@1.1.1':
    resolution: {integrity: sha512-IZOnD8uQMPUmVSYZcr7wKtZ31xDFuI1ftpAqZ7oHkKmy681jJstugmVqL/mlKU6s4CjC3r3gv2W9go6wancHPA==}
    engines: {node: ^22.11 || ^24 || >=26}

  '@clack/core@1.6.1':
    resolution: {integrity: sha512-/bJEvzXcgWuN0epIL1CEnGArWZFRa4wtLYKwI+yQzt/61sJUA6kpsF+Aj+bRIExVgmPBY5vC7ewMQGjMs+sKUg==}
    engines: {node: '>= 20.12.0'}

  '@clack/prompts@1.9.1':
    resolution: {integrity: sha512-5eV7ldegYWfCsRp0N0Bb0UnK2N8hTZsxb9KfidjIGPHb1Q6boPAV2IIHtytHPltB3DFlmCJ/LtYT6iesjSiaGg==}
    engines: {node: '>= 20.12.0'}

  '@duckdb/node-api@2.0.1-r.2':
    resolution: {integrity: sha512-Lb562DaIMbktPRGk0nUpRyG5OxNh4AAx9SHYipWKx8qXE/LwlpQL3KJgwNvRHoLeUnIKm34/ZqWJw4MF0l9psQ==}

  '@duckdb/node-bindings-darwin-arm64@2.0.1-r.2':
    resolution: {integrity: sha512-vQMSAU2WUKIaKzHzRTki8FQtY/UEMvyd9hPE839OT1kFvGT037qdRPcjK7PY0zI4c9BzSpdrvL6yizp+H067eA==}
    cpu: [arm64]
    os: [darwin]

  '@duckdb/node-bindings-darwin-x64@2.0.1-r.2':
    resolution: {integrity: sha512-hKLu8XAlRyCLVlluq+O+92KHnMxaQILtTU1NpjePDXktjzMFQZxeKuJoqgEn8GLuvmKGOYmrIvd5x1sQ2WzctQ==}
    cpu: [x64]
    os: [darwin]

  '@duckdb/node-bindings-linux-arm64-musl@2.0.1-r.2':
    resolution: {integrity: sha512-skw0fULT01R9VYRjKQYB0OEeEtdMQ5C24ifhjjtgvV8ccjvPtu+QbF9arrWmxLKrScD5mCtdc2L56oMAOFnTOg==}
    cpu: [arm64]
    os: [linux]
    libc: [musl]

  '@duckdb/node-bindings-linux-arm64@2.0.1-r.2':
    resolution: {integrity: sha512-yg7S+zEBjvqlo72xgOhpl17zEuGmw30mhXSZ/P1SpUwjoBmy1WEUJINyMCJbgpbU05wwh1MrJQ7uAu7eHmrIzQ==}
    cpu: [arm64]
    os: [linux]
    libc: [glibc]

  '@duckdb/node-bindings-linux-x64-musl@2.0.1-r.2':
    resolution: {integrity: sha512-z3A0/+0BNFA3tAp56zKq/yrXv7kQZFyOcynsHr4UJIJH4oSbSZSu0LNsPEnNActuehEOjePsbr2NWIt+A9BzXg==}
    cpu: [x64]
    os: [linux]
    libc: [musl]

  '@duckdb/node-bindings-linux-x64@2.0.1-r.2':
    resolution: {integrity: sha512-vbakzlXbmQXNPOuXLnqOX5V4TXHuv5DqsPjE5HNfjyGVNjFBYD1aaoBII05jE7Kg9yOE6IF64Pr4mO95aHG5oA==}
    cpu: [x64]
    os: [linux]
    libc: [glibc]

  '@duckdb/node-bindings-win32-arm64@2.0.1-r.2':
    resolution: {integrity: sha512-niiGb35MZQAfkowvCw4zdtS+DBQ7+M4j/Xmdo9ptcHKJ1KOX91TIhzSE619CzxmiXuSsTbjjOtpl5upW0PFwOQ==}
    cpu: [arm64]
    os: [win32]

  '@duckdb/node-bindings-win32-x64@2.0.1-r.2':
    resolution: {integrity: sha512-E3QYSYD59h6YHWrUMR9Rw6Dmpv2f6taTJFXFlbQvNbj5GET0u92L9TP2JIuNQhaTN7rg28/b1uMwQCoPRHczrw==}
    cpu: [x64]
    os: [win32]

  '@duckdb/node-bindings@2.0.1-r.2':
    resolution: {integrity: sha512-Fi4wJCGpqsvsDHsTi9iuqTOIyD2zQZY4SX7T/vMwcjF7CHIIxrZIuCjgYN5AW9gtAbtdYyZvIjus5WBuPJar0w==}

  '@esbuild/aix-ppc64@0.28.2':
    resolution: {integrity: sha512-XExcO+dvLKvVtNTibSTBej1NCAbaGhWn9Ww1ZPx80qsahhPFe/8jgWP0IchNe0F3HwkU7n8ejhH8bjonqht8mQ==}
    engines: {node: '>=18'}
    cpu: [ppc64]
    os: [aix]

  '@esbuild/android-arm64@0.28.2':
    resolution: {integrity: sha512-5YfKeeI8qWfBZIX+u2xZC3Zlb3Os/gLS2sbEKM+I4ZOcsWmHS2WLysCcQZDAFRslDUU5Oiq44gf6PYN1vGwG5A==}
    engines: {node: '>=18'}
    cpu: [arm64]
    os: [android]

  '@esbuild/android-arm@0.28.2':
    resolution: {integrity: sha512-kXXoiPVVGQcnIYGOeaovwOURpniDBpSq4A03qkQ+BMQqtGG6HYap3xne9C1O1yo4TR3qxlCX5IqqmX6fFo2Lqg==}
    engines: {node: '>=18'}
    cpu: [arm]
    os: [android]

  '@esbuild/android-x64@0.28.2':
    resolution: {integrity: sha512-O387ite7SzUyCcy3JQX4P4bLtEA7bLLkx+esve5JHnyYfNTxcVpXZo9jhdB0lTKN44gztELTdU7nS8Nr16Fs1Q==}
    engines: {node: '>=18'}
    cpu: [x64]
    os: [android]

  '@esbuild/darwin-arm64@0.28.2':
    resolution: {integrity: sha512-n4KqkOQrraxHJcgjM1RvwbigfQKIKJVpM7xp+KsxiyUSrRdIXnt73VhrPAx0fV44hgfmIVKjxMN9J1t5jySVkw==}
    engines: {node: '>=18'}
    cpu: [arm64]
    os: [darwin]

  '@esbuild/darwin-x64@0.28.2':
    resolution: {integrity: sha512-uq6suIWYP37qzGddBKPw5QEQPi6HiLGsO7UmkpfyaYNQ3D+rN6w6WfwH+nuqcGXWvawGwxOEroO4YGnFh95azw==}
    engines: {node: '>=18'}
    cpu: [x64]
    os: [darwin]

  '@esbuild/freebsd-arm64@0.28.2':
    resolution: {integrity: sha512-n+I0BTSRIoy+d6RPKnEVwql5UwBJolytvY4mAOIEJorKlqgPII8ix6slVVrfZ5Tnj7glIZvloylbB/EJPMWEXw==}
    engines: {node: '>=18'}
    cpu: [arm64]
    os: [freebsd]

  '@esbuild/freebsd-x64@0.28.2':
    resolution: {integrity: sha512-78XJTJkvPs0kz2w61301PJjXl4g7q3JqiYMZ/M/yVI73EHBrCRTgkhu9oqG7vPqq+a/yadEW8aD+agKlk5xrmg==}
    engines: {node: '>=18'}
    cpu: [x64]
    os: [freebsd]

  '@esbuild/linux-arm64@0.28.2':
    resolution: {integrity: sha512-pW4AC0P3it8c7do9MVM4p51FzHzdM/TZrerurgRcHJ2WTa1VQ1CIq18xncfpBJw4ojkiZZrKW2yIBWBP92j6Ug==}
    engines: {node: '>=18'}
    cpu: [arm64]
    os: [linux]

  '@esbuild/linux-arm@0.28.2':
    resolution: {integrity: sha512-XlDnu2q5yoqems+xay6wSAcg9DDD7K9RLKZEBOMZm3ckNpJBvOX20tSfby8KfrrhINDyv9V2YVZKY/SpoGJI8w==}
    engines: {node: '>=18'}
    cpu: [arm]
    os: [linux]

  '@esbuild/linux-ia32@0.28.2':
    resolution: {integrity: sha512-CYbnj78HsIeA+DhgUKgFCfvNsTHFhMMrinUrMZpDXJXKN8T3XViTZ/+wtHeVxEWY8ewSzTFN+nRmSwO2tZaLUQ==}
    engines: {node: '>=18'}
    cpu: [ia32]
    os: [linux]

  '@esbuild/linux-loong64@0.28.2':
    resolution: {integrity: sha512-buwkd8nsph4R+ajRvw0qM5Hja/TXQow3ptzWO2EbG/cqcIkHloRrdlBtQlshyYGTNFvfkfJ5tpPLVkY4DtsPfQ==}
    engines: {node: '>=18'}
    cpu: [loong64]
    os: [linux]

  '@esbuild/linux-mips64el@0.28.2':
    resolution: {integrity: sha512-ZVykbDyk7519VwiNb9Lcj9m8XM6v5V9uKPvrEMkkEedVewf+0itkhahp4HDpgERXhwLRpWFypsGbG/J8s0QjJA==}
    engines: {node: '>=18'}
    cpu: [mips64el]
    os: [linux]

  '@esbuild/linux-ppc64@0.28.2':
    resolution: {integrity: sha512-CAXl+Dtd9UUuJd8pKKdwh6MLm3MUMiqMPmhZ3tTSXPqfyQ3vDl6R5hZdZ/kYojK4ofXtdfSv1tFq8XzWx3heNQ==}
    engines: {node: '>=18'}
    cpu: [ppc64]
    os: [linux]

  '@esbuild/linux-riscv64@0.28.2':
    resolution: {integrity: sha512-GeXCej4IQtU1B+QlDV8W/RRvbzI3O/Stss+/bCXv4lZls5WGRtu2a+3JkA3i4qIUlMXpcHebWpF8AkJhATowuA==}
    engines: {node: '>=18'}
    cpu: [riscv64]
    os: [linux]

  '@esbuild/linux-s390x@0.28.2':
    resolution: {integrity: sha512-3H1weTYZPxt/WOhByszQZybS9w5lKzUn1FDMsgEChbHWQwHYQQRfBxgCcZvPhjHfKyJjIievvMmEUawJrdY9Dg==}
    engines: {node: '>=18'}
    cpu: [s390x]
    os: [linux]

  '@esbuild/linux-x64@0.28.2':
    resolution: {integrity: sha512-4xTZr1FUmSoQW4XIWmit3tzQrUTZM+N3P0XV8xROKYF50XfI7xeO90+1bZvNwxIufQ9hDQVRJH5YhgPVF8A/HQ==}
    engines: {node: '>=18'}
    cpu: [x64]
    os: [linux]

  '@esbuild/netbsd-arm64@0.28.2':
    resolution: {integrity: sha512-sSATRjPeDBg3pdgHoQfoYBob11Kk1FGa9lui5RIHZCoCkJa9QKlvl3/vKz2usCmYYjs7ymJR/2Nnsqe+Hjt5nw==}
    engines: {node: '>=18'}
    cpu: [arm64]
    os: [netbsd]

  '@esbuild/netbsd-x64@0.28.2':
    resolution: {integrity: sha512-lqnzCV+mM0gIADaKihiCg6ifgfU2L3h5E33rNQBN1Y4MaVGnzryzmvvf7UHxprpQdE8hpqLolJ9Rl+SkIRDpyw==}
    engines: {node: '>=18'}
    cpu: [x64]
    os: [netbsd]

  '@esbuild/openbsd-arm64@0.28.2':
    resolution: {integrity: sha512-AL2qJILH7lNjrDmCQDvdxMfAUIv8KMNZOvrwAQ8i8//ntL9FflhOyMJ8OZSMBb8/AWXe3/5v5S20y3zCoZWKoQ==}
    engines: {node: '>=18'}
    cpu: [arm64]
    os: [openbsd]

  '@esbuild/openbsd-x64@0.28.2':
    resolution: {integrity: sha512-QtiuPytchRyC4rwUKhexJdQKvDuZ6hWloi3igqPQNUJCS1/v9EiO3UTOXR6A3FoMo4fnAKbWJdqaIwhOzh8qEw==}
    engines: {node: '>=18'}
    cpu: [x64]
    os: [openbsd]

  '@esbuild/openharmony-arm64@0.28.2':
    resolution: {integrity: sha512-WkhYDmpTjLvGlScA1rwjRUmhl4k8oXR3cIbtqWmELgU/dFeHHlEllxDvdWcNJV9rbzCexB5vz8gtNewWLgCT7Q==}
    engines: {node: '>=18'}
    cpu: [arm64]
    os: [openharmony]

  '@esbuild/sunos-x64@0.28.2':
    resolution: {integrity: sha512-GPMSkTOtMnv2U2F8gxe4Io6qmVs+YKyp832Etqqxr0hFngmXQ3rzwytelm3GIn7T4VviRUlf3sOgBOiTdvaf7g==}
    engines: {node: '>=18'}
    cpu: [x64]
    os: [sunos]

  '@esbuild/win32-arm64@0.28.2':
    resolution: {integrity: sha512-PIhhEkE9uPBleRBrQEJpUn7MBnibZzbGzYWPmY3x+YoVg/95zbjB4CxPPOQ8l5tYYM4mMaCthF8/1DIfBQQyWQ==}
    engines: {node: '>=18'}
    cpu: [arm64]
    os: [win32]

  '@esbuild/win32-ia32@0.28.2':
    resolution: {integrity: sha512-YmJbfTlvU7Sdn9BB+4PRES4oB6pxgS37MAONj+hBr/cpXS1aBPKXxNnDbu+QCWPj0o9dgyxeq79g6c5P8KeuYA==}
    engines: {node: '>=18'}
    cpu: [ia32]
    os: [win32]

  '@esbuild/win32-x64@0.28.2':
    resolution: {integrity: sha512-5ebpxr3nWMzrL/rnUI755Jkuee0bHL/Gq0WTF9lvcpv73wAp5eu8MfBUgWK9bhWvZjj7yX8etf/8tI8Ney695g==}
    engines: {node: '>=18'}
    cpu: [x64]
    os: [win32]

  '@firefox-devtools/profiler-cli@0.10.0':
    resolution: {integrity: sha512-f9fqdHh7B6ddQIYrwrEs4FE5D8BMOsXSorYF4NRFfwPaGikVBlhorBxHT7zrb6WMgJgKQYHC9kazkRjbItLx8Q==}
    engines: {node: '>= 24'}
    hasBin: true

  '@jridgewell/gen-mapping@0.3.13':
    resolution: {integrity: sha512-2kkt/7niJ6MgEPxF0bYdQ6etZaA+fQvDcLKckhy1yIQOzaoKjBBjSj63/aLVjYE3qhRt5dvM+uUyfCg6UKCBbA==}

  '@jridgewell/resolve-uri@3.1.3':
    resolution: {integrity: sha512-lhTtjtoEArWBjismtfS761S9Hlyn+nIZqOZVYoZ1Xn82PMNMVnk+jj/NhC4fAXGTs7ydONcJiR5vyQBTMDu27g==}
    engines: {node: '>=6.0.0'}

  '@jridgewell/sourcemap-codec@1.6.0':
    resolution: {integrity: sha512-T7jf+5zgsZHwNJ4lvQ7/aezbyk0nNX+zJVWpmHA7VYsEx7a7qr5Rg5IbtJFqkgze5Y2sruq1RUY8Q837Od7iFw==}

  '@jridgewell/trace-mapping@0.3.31':
    resolution: {integrity: sha512-zzNR+SdQSDJzc8joaeP8QQoCQr8NuYx2dIIytl1QeBEZHJ9uW6hebsrYgbz8hJwUQao3TWCMtmfV8Nu1twOLAw==}

  '@koromix/koffi-android-arm64@3.5.1':
    resolution: {integrity: sha512-9SmF2Loz4vhZKLjS4bN7pj5q+d1sDjRzJd99QPHVu+lDVh7TEKbFl3ByFz81GagwDgHZ+cJzd77L6Uu+d883CQ==}
    cpu: [arm64]
    os: [android]

  '@koromix/koffi-android-x64@3.5.1':
    resolution: {integrity: sha512-pg3IC66VGprYxqhhno203EzLmkpVPCm5h5Y2L1WnRIL4U/NOIYxgQ2156R3o0tJjhm7vXzFruGwVZ+/ffC3pzg==}
    cpu: [x64]
    os: [android]

  '@koromix/koffi-darwin-arm64@3.5.1':
    resolution: {integrity: sha512-zG+PeEzi0EKVWmN8dQZE8SYNmtrj95si2Lg5jqV+lh7QQDd4xTIAazkyS2iRTGMGpXfFNlvzC6V8nqND5ucZSA==}
    cpu: [arm64]
    os: [darwin]

  '@koromix/koffi-darwin-x64@3.5.1':
    resolution: {integrity: sha512-vM0VWeSvfMRwDlEd2X+/cAiroe5EYweHMJLfFLNRDehYJnZ/2XPBmTZtJDD+JJZbgB7uOTlmg4YVBMsdI91ZwQ==}
    cpu: [x64]
    os: [darwin]

  '@koromix/koffi-freebsd-arm64@3.5.1':
    resolution: {integrity: sha512-sf7BV1avmqdPFU0ZtG4a+CrCJyjtJ8CYTjOLgeJIEh5wn34X/uolyPJ0HM7AQpR8eh7ufrhOMGx2NCAXvi2etA==}
    cpu: [arm64]
    os: [freebsd]

  '@koromix/koffi-freebsd-ia32@3.5.1':
    resolution: {integrity: sha512-42txNGzZbk80NRUJ4OALX5DX/w7Xn88nyROb84qonwsd4A3stEmj9pZLPi9u5XlfgfjWpt26i1Gpt4Wj65u6NA==}
    cpu: [ia32]
    os: [freebsd]

  '@koromix/koffi-freebsd-x64@3.5.1':
    resolution: {integrity: sha512-KGo2WGkP7Pv+m0Kuc56I8cfRFsgmUmKDJq+km6mkj9sj3+i3Raup42PJlJ8dDXZbBLdGtoTbzXdcxJdv4I4kAA==}
    cpu: [x64]
    os: [freebsd]

  '@koromix/koffi-linux-arm64@3.5.1':
    resolution: {integrity: sha512-8vw6pFLGK4qkdY5q4NiWPOFKs0sNTREkxdyi41EpCSusGEEPmCIdJ5bbGxviY4ccoE2+P5VHqFZbl+y6hqkQWA==}
    cpu: [arm64]
    os: [linux]

  '@koromix/koffi-linux-arm@3.5.1':
    resolution: {integrity: sha512-SWR3bbOt22u3+kPrxIo7i6bbt4viYKorr6IiXHXQ2CDsM74PB1ANby91e3RqKdriH4QW5dV4uxOaU45zOTxfQw==}
    cpu: [arm]
    os: [linux]

  '@koromix/koffi-linux-ia32@3.5.1':
    resolution: {integrity: sha512-zH8fzOj7R1Aa2ZlPMGIYK4T7PhdzEY6nE6cNNqRGhvD9FA4sCMlYjuuveAF9tnREEBuHrUKpITyoYatoItIL6g==}
    cpu: [ia32]
    os: [linux]

  '@koromix/koffi-linux-loong64@3.5.1':
    resolution: {integrity: sha512-6wm1ksHAIk3uIRrY/rodqu9p4sS573SWYDf4uRWqg/1twXpBpT1XHfCoJ9aYqPWvk26er1UyQUB3QGtPKrFE/A==}
    cpu: [loong64]
    os: [linux]

  '@koromix/koffi-linux-ppc64@3.5.1':
    resolution: {integrity: sha512-/Z3IQjhEtD4EgIuqIS9AxP4/OCIywMXsZX2x6jTrrv1JlU+s9X3LVEuQsI5kUh9d92QBQ6kNy09o+fx5z3qKHg==}
    cpu: [ppc64]
    os: [linux]

  '@koromix/koffi-linux-riscv64@3.5.1':
    resolution: {integrity: sha512-etfo9ETdwizSMbcQIPdurV/sI649HkX65EPGBL/eWWIYq928839QbBrQHbnBIjIkN7euI2fNZEWKFkcGwUJn9w==}
    cpu: [riscv64]
    os: [linux]

  '@koromix/koffi-linux-x64@3.5.1':
    resolution: {integrity: sha512-JgonkVeXsic592tPyo7SWPouzxYRUi3dwHZwa7YY+Vkji1IYhz5CtmRzu8OP2wEINinPi1LtNDsvpa0y+a8MwA==}
    cpu: [x64]
    os: [linux]

  '@koromix/koffi-openbsd-arm64@3.5.1':
    resolution: {integrity: sha512-aEt5RfpvAQujqoNbN3EqHPGYAnmB3SNyKqNlHhhuQ5lJ42mqikmonsTKrtsezoCRSbJkZ8DtdY46pkSepnSB1g==}
    cpu: [arm64]
    os: [openbsd]

  '@koromix/koffi-openbsd-ia32@3.5.1':
    resolution: {integrity: sha512-wghRnmYxbpBOUBb4Rxbs0FIfgaDKrgBf3lSdv40jTzvIrXerdL4/awI/M0W6yhDd0tSIJXmB4mDJcFegqz6VnQ==}
    cpu: [ia32]
    os: [openbsd]

  '@koromix/koffi-openbsd-x64@3.5.1':
    resolution: {integrity: sha512-CDE74dKKx012JfJtaCiBSrVGSR/SdSu8Ie4FeyM/f5jLlMyCtLjQrJQH42UKFVexotfoFBjm0652GqacvKJRfg==}
    cpu: [x64]
    os: [openbsd]

  '@koromix/koffi-win32-arm64@3.5.1':
    resolution: {integrity: sha512-C4KUSK9lwmug57dP22nKDt88+FE7pzVC4fMeZCMAbVW36Erta5I5avJpb5Lkt1i6I5Lh0hmJ0KMMc3OefZ0hTA==}
    cpu: [arm64]
    os: [win32]

  '@koromix/koffi-win32-ia32@3.5.1':
    resolution: {integrity: sha512-/MrHkUUE5bhQeW1tSfBeOnF7BGYZ8v77nfLNDXEEhbjm92ZKBdBdKmA0t94IY/ULPh2c9SJzNCSSIm1C4jK5BA==}
    cpu: [ia32]
    os: [win32]

  '@koromix/koffi-win32-x64@3.5.1':
    resolution: {integrity: sha512-bQum9wgEKRQKlMSRdbt2AMFO14SJLgOqKiJUdoQLwQXu1Qx9nbj8lAVezayDk68ZbSSI+CyXLQYp0PD2OI06yg==}
    cpu: [x64]
    os: [win32]

  '@manypkg/find-root@3.1.0':
    resolution: {integrity: sha512-BcSqCyKhBVZ5YkSzOiheMCV41kqAFptW6xGqYSTjkVTl9XQpr+pqHhwgGCOHQtjDCv7Is6EFyA14Sm5GVbVABA==}
    engines: {node: '>=20.0.0'}

  '@manypkg/get-packages@3.1.0':
    resolution: {integrity: sha512-0TbBVyvPrP7xGYBI/cP8UP+yl/z+HtbTttAD7FMAJgn/kXOTwh5/60TsqP9ZYY710forNfyV0N8P/IE/ujGZJg==}
    engines: {node: '>=20.0.0'}

  '@manypkg/tools@2.1.2':
    resolution: {integrity: sha512-6QEf6yqFbETdwGITKq57aYoPfX/3K8XFNwsAlx0C1M7o8cb79sv1M3w+tWuWvIcSbNqrLF7OD7YpZMVVz335hQ==}
    engines: {node: '>=20.0.0'}

  '@oxc-parser/binding-android-arm-eabi@0.166.0':
    resolution: {integrity: sha512-zzsQ764W0LnyARM1HvBM3u6aTzpvn/1aULH9D2mTlZz+Hdse7iostvtLnG7b8nXj7+rGxsjIGH5jr20bfD7iww==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm]
    os: [android]

  '@oxc-parser/binding-android-arm64@0.166.0':
    resolution: {integrity: sha512-eFZMHiBa53h6KKgdTA733HeniPibZCbNYdcOrOe+VNO6RKph5kx0oZdgCpqY2qB0sv9cOSRuT7len7Q6yVbcJw==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [android]

  '@oxc-parser/binding-darwin-arm64@0.166.0':
    resolution: {integrity: sha512-Z84SEZAkH1sEB0Io2kaLLVy0cIFom61WY64ne2EvMyjQbjKXiHCru+5uHjA/AG2J7T5dGSpg/J5GPUOu/dTfog==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [darwin]

  '@oxc-parser/binding-darwin-x64@0.166.0':
    resolution: {integrity: sha512-dvPZsZxCXibG95UawUKsUpmteFsCO0ARgbOhDXILt1Tc09sBbn8gPmYu2aXb5A5X42clYAEEAq0z+/MEXqZYvA==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [x64]
    os: [darwin]

  '@oxc-parser/binding-freebsd-x64@0.166.0':
    resolution: {integrity: sha512-+xWVJw9R+Mdcyn+Up75cW2bp9IXwVxAtJ7cRqth8LHoRZS/rJ1+yyLnubihfBgJr6FRKCUrHFNuGIuJaIqGVXA==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [x64]
    os: [freebsd]

  '@oxc-parser/binding-linux-arm-gnueabihf@0.166.0':
    resolution: {integrity: sha512-i5chbQOwUxOBrbGMKwwgdumDp5IE9RnJPGBfwNVowTFGKWLMEhzWWusr5KZ2YFVvn4QTypqsCciFjerhqXfVlA==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm]
    os: [linux]

  '@oxc-parser/binding-linux-arm-musleabihf@0.166.0':
    resolution: {integrity: sha512-C5TciIxY6zlW3wjHNcTDjHAWCrIZpSkY7s4Ed1aIIQw3LswjS2HWj7RAnmguj08fjQoPlsl6xJVIujlTYvBmKQ==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm]
    os: [linux]

  '@oxc-parser/binding-linux-arm64-gnu@0.166.0':
    resolution: {integrity: sha512-2hqAikJ9AR0kfYN3ucm2UgAMIYm1PUNsYc+lqXSYwWlcBXDo/ZAaaUZT4s2jqY1d2ogXCw/VtcMKnz/DTI/iBw==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [linux]
    libc: [glibc]

  '@oxc-parser/binding-linux-arm64-musl@0.166.0':
    resolution: {integrity: sha512-zFf8nU/mFwuvxM4w+Sbbq02jLQHZLJ+L5kOleuLYka/VkkqElk4TfKCK059vPbDIb9BQNzrf6AbhM+3NPiDrJg==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [linux]
    libc: [musl]

  '@oxc-parser/binding-linux-ppc64-gnu@0.166.0':
    resolution: {integrity: sha512-brTGMfk3iHm2PODWHpXO/K4SI5/yz7TV+EW5UTs6pnHVYWYesT0n7UmldZUwJXbMQuVXXa1VvblZiIY7Xcj4ag==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [ppc64]
    os: [linux]
    libc: [glibc]

  '@oxc-parser/binding-linux-riscv64-gnu@0.166.0':
    resolution: {integrity: sha512-on0nCt9zar3zYIig4A7pxhxSIzzR2GF1zUki9o98UN0+IDYpcbtQ5BqKrpjDu3uDtBWaP7KZjMuWiGDYI75skA==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [riscv64]
    os: [linux]
    libc: [glibc]

  '@oxc-parser/binding-linux-riscv64-musl@0.166.0':
    resolution: {integrity: sha512-LmTyn77gTg0mONTRCGdxNCrkefOrwFoG5xXG3/fq+bfA4aDSsthHBkpT/zB/7bS0TYbcq4JDA+xuRDIs34NB7g==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [riscv64]
    os: [linux]
    libc: [musl]

  '@oxc-parser/binding-linux-s390x-gnu@0.166.0':
    resolution: {integrity: sha512-Xt7/z7ZLgfc16Xq7jx26JAVLPfoBz516s9d7NqxnWGalgm0zpORVe2XGtVju3qgXP0OiYSW3th18k1kDVmRFpg==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [s390x]
    os: [linux]
    libc: [glibc]

  '@oxc-parser/binding-linux-x64-gnu@0.166.0':
    resolution: {integrity: sha512-U+9M4tC2hCxwVgxsdoxB7ro/eyfEtRovu/8+B3GKsIFXZo486dvE/3jPfLuCRSahPEgqNZUdRUI6OC6qM6D8RQ==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [x64]
    os: [linux]
    libc: [glibc]

  '@oxc-parser/binding-linux-x64-musl@0.166.0':
    resolution: {integrity: sha512-xsrwTL1nTmoQZetWtB7nOcGR1jto+M9T3tLIqXriwJ7ceXRciTTBpwGiuaTAtAgVVxKtHz+r742Ny9CkOSNV6A==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [x64]
    os: [linux]
    libc: [musl]

  '@oxc-parser/binding-openharmony-arm64@0.166.0':
    resolution: {integrity: sha512-Jq/7fwL3cSFzWGXIu5gj6eeWXYaaiR9ZF9N+HBg0LAwjOfV4tkckYTxk4M8u2mkGu0JifIkTGcOzXt74OBYyMA==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [openharmony]

  '@oxc-parser/binding-win32-arm64-msvc@0.166.0':
    resolution: {integrity: sha512-16kXwLWpymIbCCE01YjuQwxrRFIO7NTJ8UWW3Sg5IzZVQrbzMCYqW/Sut2wBje0HBB9x2CqQoyaSBn8c1skk7g==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [win32]

  '@oxc-parser/binding-win32-ia32-msvc@0.166.0':
    resolution: {integrity: sha512-ZjpOSAeNr20IcOF1htLUUBCd1wmrdXJbZSfnBJIM3SezIkBLwGt1TUAfxZJ6ci2By9fc3j0V6FbV4RcUBBWbGw==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [ia32]
    os: [win32]

  '@oxc-parser/binding-win32-x64-msvc@0.166.0':
    resolution: {integrity: sha512-21uLZ/bzHHO/yFLIHsK57VlTMz8NpZDf1Bdicxdke47Pp0w6ehof7DY1obCzjm9Q0jxe0LQGL9DaJg9cDSQH+A==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [x64]
    os: [win32]

  '@oxc-project/types@0.164.0':
    resolution: {integrity: sha512-1JjEcP70HexWwqyVcprAljkmeuPuX455ayiUrqnbXEt3NeN/N0+qxCkln3Gywccyd625TfmrqY3nwoLyKO6r6g==}

  '@oxc-project/types@0.166.0':
    resolution: {integrity: sha512-t78R5JQgbG2PJd2QQw2GS4B5ezmHiXE0heYH6G4tw7lHFJ6bbLw1HHqGcXjvQiFr+gJ808YXjmNU5cGSbMWhUg==}

  '@pnpm/deps.graph-sequencer@1100.0.1':
    resolution: {integrity: sha512-pOr5+q1fLYKwFN3LAJuGZEnfXDcQ73zqgDHMtGy+K+uIoUqyY+6MeDCWFwfu+4EFuq76I5EPFofoNAI+Bmmq4A==}
    engines: {node: '>=22.13'}

  '@publint/pack@0.1.7':
    resolution: {integrity: sha512-4EDEmvxWtgsCnnVeBvtFIFZtUhPPt1+bA9JrSwU4Sa//6oKtzCSlGGXYJr44OD9aGISymbieJ4mCKHUygUDU+g==}
    engines: {node: '>=18'}

  '@puppeteer/browsers@3.3.3':
    resolution: {integrity: sha512-Spnk3z9f0kdpv2MDtrYKLBgfiOHZS8VpoSPUMRtvNSByTR6cwZqNoQkHebwKTfFiKhzYrFJs4TvEnegFjGAf2g==}
    engines: {node: '>=22.12.0'}
    hasBin: true
    peerDependencies:
      proxy-agent: '>=8.0.1'
      yauzl: ^2.10.0 || ^3.4.0
    peerDependenciesMeta:
      proxy-agent:
        optional: true
      yauzl:
        optional: true

  '@rolldown/binding-android-arm-eabi@1.6.0':
    resolution: {integrity: sha512-YMjMgmqf/nk+tzo2uKPmggduG4Ep9PU55Q9neFpo1b22ptLEl0+Ojww4pPh9uFaI7En7ylfX/RUh9WU6RBGq6w==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm]
    os: [android]

  '@rolldown/binding-android-arm64@1.6.0':
    resolution: {integrity: sha512-Arp/Q73KCgnKzor/mYxJe7+Ev3d6aO+hdkK18DdILNRANJ+13MuE5GW6b1msPa56Glselr+WIIMIgvWswbGuMg==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [android]

  '@rolldown/binding-darwin-arm64@1.6.0':
    resolution: {integrity: sha512-kUcrlr6013TFzjkM4tcZfPFRERTn2RsGgrOjdxCCPrp1Qnx1DXN3fwAQDAtfO7i2KzpzcnVc90YSeI3/8KHGhQ==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [darwin]

  '@rolldown/binding-darwin-x64@1.6.0':
    resolution: {integrity: sha512-3yNPT2FTwiEBdkevHdXKtP8a0Q6voIUrSQFPEoljKSPJYEUZybGKkWM1sOxbkpC7MxGKEfx7QjIZN0Fjd1KQWA==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [x64]
    os: [darwin]

  '@rolldown/binding-freebsd-x64@1.6.0':
    resolution: {integrity: sha512-76kz89+iJAc5BsCB9/l1+uD0/OcTAEs2sfYD5chqZzYI8Ndpt8omRYrh5PkXfx7ZGtdLj/0QAPOSvMEKiTnVYA==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [x64]
    os: [freebsd]

  '@rolldown/binding-linux-arm-gnueabihf@1.6.0':
    resolution: {integrity: sha512-8cKhSRoBx+lZlsSC2wLmxFYRZTdhFL9i2nbmX7X87yV3q0684LJuV/BGLXfegeLq5UDY4I4aaEiMkx3hRaZhlw==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm]
    os: [linux]

  '@rolldown/binding-linux-arm64-gnu@1.6.0':
    resolution: {integrity: sha512-UqQU5+Sb1Pz69Owl0aOWPFy0d1n3HAKM5aVATw2nH3IpoZkfMi96p5vJRtjJxEPfPRaA3v5Kdku1ExbeM7lG0A==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [linux]
    libc: [glibc]

  '@rolldown/binding-linux-arm64-musl@1.6.0':
    resolution: {integrity: sha512-i1FzHA/zY03Ri01exOVOjfDEGn2agbJFWcVjUdr13dGHfoLk6L4O/sN/3eyBBhtFJkPamKYols5Z2fIFk7GonA==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [linux]
    libc: [musl]

  '@rolldown/binding-linux-ppc64-gnu@1.6.0':
    resolution: {integrity: sha512-2Yj9aJhXZUXjg832eLgdqx1MFqsLWLC0285bJOPDk8xywNaDMqUo+hDhglwDA0/sj25U0RzB7wGZBxbHGWKxug==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [ppc64]
    os: [linux]
    libc: [glibc]

  '@rolldown/binding-linux-s390x-gnu@1.6.0':
    resolution: {integrity: sha512-t3ULUwmiMOnCY/g7FlqGJMbjiNZ0L0JcwD9LKQfo+UOVgC2EYStbptS7E0CkyquNAv1RuVISfLgjkLyNo9KIlw==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [s390x]
    os: [linux]
    libc: [glibc]

  '@rolldown/binding-linux-x64-gnu@1.6.0':
    resolution: {integrity: sha512-Y9Re7e4aVfA/lfgVMbbMb9+D2d4kZzqnIz1EpfM38anIuz2fE1TkJt+143oXY7qvOk+lyVBxljBXWaWRdUZlCg==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [x64]
    os: [linux]
    libc: [glibc]

  '@rolldown/binding-linux-x64-musl@1.6.0':
    resolution: {integrity: sha512-OxehJv+vK1JmD950aDJ60SdunzRWgXs3CEu0L7TSObEN9KLfK6ivszN2t7U+Yyd5oFK7ltkkfd3IAdio5triJw==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [x64]
    os: [linux]
    libc: [musl]

  '@rolldown/binding-openharmony-arm64@1.6.0':
    resolution: {integrity: sha512-RaxEZO6i52uiwpySyPtHtt+5piyxCGuK+3wKiR79rYpEa8S0/4ckQ4589m8yhRZuRWuZo8JsmfhT/LDF8GbLCA==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [openharmony]

  '@rolldown/binding-wasm32-wasi@1.6.0':
    resolution: {integrity: sha512-YNbCfRtylAMEQkflmrQoUXmkmJ1lURu/Fm7SWHw3Pb3ZRhnFiOc4Ma+57/qHGF2tiQfOW/3J7gUk6xHpzw1Maw==}
    engines: {node: ^20.19.0 || ^22.13.0 || >=23.5.0}
    cpu: [wasm32]

  '@rolldown/binding-win32-arm64-msvc@1.6.0':
    resolution: {integrity: sha512-8sFFBSzh/1HOH31mK2lvjVKsWB/nWS8SpxV/WmaJEsvhr2xQ4umPknatY2vDVPlq/L8om65dGZyRDlnz5gwD1Q==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [arm64]
    os: [win32]

  '@rolldown/binding-win32-x64-msvc@1.6.0':
    resolution: {integrity: sha512-LQWydeQypYkdXkFeOVqhzvqajAsiVGaUdwOSa4lojwYv17SNCpelIPhLeTiZt3suqe8SEk1toilbAw77g3pRAw==}
    engines: {node: ^20.19.0 || >=22.12.0}
    cpu: [x64]
    os: [win32]

  '@rolldown/pluginutils@1.1.2':
    resolution: {integrity: sha512-9r1cDtD0TxNBF9lVoW3Xj29xy+K+6581w4SN++wpqCDp+PG7i6hL1iU6H3pxy0ULkApALahn4s8uvN/AsKAIWA==}

  '@rollup/rollup-android-arm-eabi@4.71.1':
    resolution: {integrity: sha512-fjrqCsxCK3mDnavo+hryrEbNpQFq2OzxPdYRPbJMnZ6462VKyv2Y+z8fWh/CZq+ET/vFmluDCRn8qkxt3ZpPUQ==}
    cpu: [arm]
    os: [android]

  '@rollup/rollup-android-arm64@4.71.1':
    resolution: {integrity: sha512-iKhyIycmVFTY0brmT7Ht/LzO4yUQQdKowWI7CXpjGXX4RmD7NpifO158LbEneDuOKVnjXCxbBahuNV/CG+oAdg==}
    cpu: [arm64]
    os: [android]

  '@rollup/rollup-android-x64@4.71.1':
    resolution: {integrity: sha512-73+KsBIRg5Q7C8G88LV4kyj5ZNKBa7iUim2/GwcsH3rCUIlDQSORU9DfPvjx2NZhVB1fQBoTxrVOUigS3jcjiQ==}
    cpu: [x64]
    os: [android]

  '@rollup/rollup-darwin-arm64@4.71.1':
    resolution: {integrity: sha512-FHyAoBKingANmbD/b0Wjq9MxK4oy3x2j/0ewMthgyG06A44gb7h+BZIVw34hmSvlJdmjxYUWgHfqYSSzw6fqRQ==}
    cpu: [arm64]
    os: [darwin]

  '@rollup/rollup-darwin-x64@4.71.1':
    resolution: {integrity: sha512-wliuy7lnWh/x108qibnsa/5uRLKSFUhglV9AKMl8yHCzTpINbj95QjfJXSzsWhrTQQj8mA82lBRukQazRxv3mA==}
    cpu: [x64]
    os: [darwin]

  '@rollup/rollup-freebsd-arm64@4.71.1':
    resolution: {integrity: sha512-/xJZcBAzP+H60LJ4OjZDvsGUoPsDvGgLsabetXTxyiE7uyPSFEM58A0wCQVIWCBL3093xqQ3WQ+m0tVl4PvdrA==}
    cpu: [arm64]
    os: [freebsd]

  '@rollup/rollup-freebsd-x64@4.71.1':
    resolution: {integrity: sha512-NteDe2ZJQTNr9zGYnHn/RleLshjjlMp0/aaz9T7PTAl3KnDRx42iSXWqRZrDwJds05y9W3XnaqDii8sox/GAVQ==}
    cpu: [x64]
    os: [freebsd]

  '@rollup/rollup-linux-arm-gnueabihf@4.71.1':
    resolution: {integrity: sha512-b3Ac6ceH7MONNLygO0hFACEfm+t4hfquu3Qo9i+Bq34l0Gg1zffBdcut639wx4UhISLnzr+wAN3BmmsWSJcYXw==}
    cpu: [arm]
    os: [linux]
    libc: [glibc]

  '@rollup/rollup-linux-arm-musleabihf@4.71.1':
    resolution: {integrity: sha512-ehe7bdOI3lF+t0A1MBfKmfJeB1MsA/+iu7NIGwijFRxfXHD018sfnpTSczhlejfeD5gor40jmgxveBdoaXxL4w==}
    cpu: [arm]
    os: [linux]
    libc: [musl]

  '@rollup/rollup-linux-arm64-gnu@4.71.1':
    resolution: {integrity: sha512-6Iwen4xKerrzWHUwwyxIERx8YiPce3KXD0buLNrhyx+ErEFBXS7B/c3sMA5q6C2LBy+Qh3G7SgN7wbWgN5QiOQ==}
    cpu: [arm64]
    os: [linux]
    libc: [glibc]

  '@rollup/rollup-linux-arm64-musl@4.71.1':
    resolution: {integrity: sha512-NA+pAfbiFwYlME7qE/BHKWht7/y3wCxpkwSmiJ5OW2+Ofux2hY0smWbSye42Dby8CggXHIDzghUfcI3cvjtSbg==}
    cpu: [arm64]
    os: [linux]
    libc: [musl]

  '@rollup/rollup-linux-loong64-gnu@4.71.1':
    resolution: {integrity: sha512-uJxkfNn9TprNzxdvn1E/0oaYzpAkeu9EfIGK6wsAiZj13Xc0neV3/pyBfGkXfF/Ay+le7qBjfhSMVk/V15X9Xw==}
    cpu: [loong64]
    os: [linux]
    libc: [glibc]

  '@rollup/rollup-linux-loong64-musl@4.71.1':
    resolution: {integrity: sha512-Tzs+MKtKCwKcHLw1Sd3iRJxK3Lb2dqjbkhA2BPvTjph/UvRBhUwqOjo3hzLxT7j2gh87f1G72JGP0kD6x4KH6w==}
    cpu: [loong64]
    os: [linux]
    libc: [musl]

  '@rollup/rollup-linux-ppc64-gnu@4.71.1':
    resolution: {integrity: sha512-b8RrQWKF917qd6tiViqEiIJcEEKHKEoHhaErAwgCdyifYRmAZLG/FWyYGyTas0h6Q1lrU1OuSXqQLL1AzY544g==}
    cpu: [ppc64]
    os: [linux]
    libc: [glibc]

  '@rollup/rollup-linux-ppc64-musl@4.71.1':
    resolution: {integrity: sha512-VVndaQZhb1ZSOuh/GeHqyRVJJ+ThYkLfY+drKgOuN6cMo1HTBcbLp5o5QiOXcIA87OpcHqqSLJjhOwKXaDSPVw==}
    cpu: [ppc64]
    os: [linux]
    libc: [musl]

  '@rollup/rollup-linux-riscv64-gnu@4.71.1':
    resolution: {integrity: sha512-LehnrnI6x2L3afZPZltECU5TBDLR8SDqJ9HcgC2C9dsdDUZsaQUhcMiihSt0c13NLSmhStgA7ENT/jn1nMG8Kw==}
    cpu: [riscv64]
    os: [linux]
    libc: [glibc]

  '@rollup/rollup-linux-riscv64-musl@4.71.1':
    resolution: {integrity: sha512-20fj2AMKQkY20lD4aS12UndiHHAoruJLRPzeGWAOjXWC7OAMNpXkC3Q1bX9vc2KaoHY7z9URHY0lahp5PEGBTg==}
    cpu: [riscv64]
    os: [linux]
    libc: [musl]

  '@rollup/rollup-linux-s390x-gnu@4.71.1':
    resolution: {integrity: sha512-HyuWTKxamkXkIsl3tubGd+lrxr3popiJ3v96hYBCHLPTbwGymjVD4d/TC5I6K61R9nxX74L92heFu0lub0s6uA==}
    cpu: [s390x]
    os: [linux]
    libc: [glibc]

  '@rollup/rollup-linux-x64-gnu@4.71.1':
    resolution: {integrity: sha512-fY3Xg/5OXMbBVGsVkXfHE5qrVeKOFX02+VXhrU0mYXO2583c4cXYaXYpFLuhNFmuXt2xjff074Vwptb3SrojVg==}
    cpu: [x64]
    os: [linux]
    libc: [glibc]

  '@rollup/rollup-linux-x64-musl@4.71.1':
    resolution: {integrity: sha512-XnU6zgMUGg/Wz17ByU7nvBv2ZZ+ckf4dbjlNHf6VoQGOq/B3/w27KOCE9tAHNdnmV79YnfNpxQc1f8bq34k3Ow==}
    cpu: [x64]
    os: [linux]
    libc: [musl]

  '@rollup/rollup-openbsd-x64@4.71.1':
    resolution: {integrity: sha512-zXNu7ZFZpjvGblDH2urAm9Ued6wgY7lULgJ6iQQXljIuT96MkR7aouORtKhq873VWoNwzEMfIA3l2aD9fKSJPQ==}
    cpu: [x64]
    os: [openbsd]

  '@rollup/rollup-openharmony-arm64@4.71.1':
    resolution: {integrity: sha512-qOCv9tnXy1SMLkojF1h4hLTZB02CorS3mKzN+a7/q5g7iqZBdVTXzlDk/6yPzvJdaMmamRGLnc+O5kx9ulmcPQ==}
    cpu: [arm64]
    os: [openharmony]

  '@rollup/rollup-win32-arm64-msvc@4.71.1':
    resolution: {integrity: sha512-VDXSfAHbFtFCVAUSxktlj5fjQEjoEfyp4+waR1t/AGV71hJrm/EFT2q2GwExhS7MZ7nFljMPZnld/WBTKBXePQ==}
    cpu: [arm64]
    os: [win32]

  '@rollup/rollup-win32-ia32-msvc@4.71.1':
    resolution: {integrity: sha512-auU34+gvKT+xKM3Z82q3wpBgQwVsD+XGKt7A66tuLZ126vcmrEDHEKK8ml3OOTGai9bnuqcg8z2jngv9e9nSHw==}
    cpu: [ia32]
    os: [win32]

  '@rollup/rollup-win32-x64-gnu@4.71.1':
    resolution: {integrity: sha512-1/uH2o6WnCEvlNDy58H1bxR6MCFECfBxKPTenBgnVoG5EhC15xjsRYiDri+lnZXdxLMNJ2pSEDH85tML5S9WAA==}
    cpu: [x64]
    os: [win32]

  '@rollup/rollup-win32-x64-msvc@4.71.1':
    resolution: {integrity: sha512-YYcodNoko0rmfbnCZIy5m9TXIHNy1c5AxtQBANLZqvUQCVY5EmV4rZNQes15IIk/xJg9ISV0FVie4IzdWTOe8Q==}
    cpu: [x64]
    os: [win32]

  '@turbo/darwin-64@2.11.20':
    resolution: {integrity: sha512-0Qutvme+11cxveYP7hIHxsxaEFaRL0QxcSypomWCXQne5dEXyn77X+K0pkoYRuIIsimW8ihX/WSYsox9ZSHWXw==}
    cpu: [x64]
    os: [darwin]

  '@turbo/darwin-arm64@2.11.20':
    resolution: {integrity: sha512-83FdLP0KwcfIUEB5SHFc+uqRrecaAy+8vRXtxZ6p3PaHyppAXX4qZP9POgmfVYr/askZxzAFVTWD+OpQbJRBOw==}
    cpu: [arm64]
    os: [darwin]

  '@turbo/linux-64@2.11.20':
    resolution: {integrity: sha512-QBCfuOx2+HKh0Hp2tlmhqAbmYjrPzHEswauqRHWQ1jYjyjO03JIUZYL6KbIs/ukZ5lE5r86WwCnXw3DiPdfloQ==}
    cpu: [x64]
    os: [android, linux]

  '@turbo/linux-arm64@2.11.20':
    resolution: {integrity: sha512-JxspFp3IMg/+bZgPg8jpCHJPQQjWxasn2/QYFxSpDFMm4AAdwTLLoMlKyeSyD+bKJXuA6USkD+FSISUjTq0Tvg==}
    cpu: [arm64]
    os: [android, linux]

  '@turbo/windows-64@2.11.20':
    resolution: {integrity: sha512-DjUeYnxEfnC/ksObI26RUoEcM4jrWiZPejz9iyzqGG4hCeq/+Y0GTVeaJ37WMSZcHpPZshouVjmAyMNKBqyQbw==}
    cpu: [x64]
    os: [win32]

  '@turbo/windows-arm64@2.11.20':
    resolution: {integrity: sha512-5PmIbfsy6pL6nNN/FhEE7VCPjEyiacjUmm6WSgh2EuMEwrrrsa3AFOH2UrxApW7cg3KdK3Met8i6h26L0bBMWg==}
    cpu: [arm64]
    os: [win32]

  '@types/chai@5.2.3':
    resolution: {integrity: sha512-Mw558oeA9fFbv65/y4mHtXDs9bPnFMZAL/jxdPFUpOHHIXX91mcgEHbS5Lahr+pwZFR8A7GQleRWeI6cGFC2UA==}

  '@types/deep-eql@4.0.2':
    resolution: {integrity: sha512-c9h9dVVMigMPc4bwTvC5dxqtqJZwQPePsWjPlpSOnojbor6pGqdk541lfA7AqFQr5pB1BRdq0juY9db81BwyFw==}

  '@types/estree@1.0.11':
    resolution: {integrity: sha512-YBdNe5JcjYR0sPhJW1QIeRCmI11YhYvaRuGCs9+WCeTTb+Yhb2BE2XMe5/wAqF10FK5g3+q1PDhQABfT7aX0gg==}

  '@types/node@26.6.13':
    resolution: {integrity: sha512-l6qJyZuwPMJlW/5niZzhnH9UW83NRSWXuEz3XsYuIzFVxIHuH0jiAS3MYjqazAndNeIQ8dcynx1RR413UOgn8A==}

  '@typescript/typescript-aix-ppc64@7.1.2':
    resolution: {integrity: sha512-YsNgZa+GznqU44qLeZgixR7cwSCJO9WHuI0bf7CtPV8Z1knfzy5kIU/I+P5b4BLtNNLyz6OAbDHLzCFN+jJLpg==}
    engines: {node: '>=16.20.0'}
    cpu: [ppc64]
    os: [aix]

  '@typescript/typescript-android-arm64@7.1.2':
    resolution: {integrity: sha512-n2PyVOnlJtU4vqVxi2U3DknIcKjuGwGgXBiOjo3UOmF2isK3a14iZGTeNBjUZSGcmaU2t8OBuEXOtq3oPv5Iqw==}
    engines: {node: '>=16.20.0'}
    cpu: [arm64]
    os: [android]

  '@typescript/typescript-darwin-arm64@7.1.2':
    resolution: {integrity: sha512-ROVgh8dtipoZEPF/9iT0KXjmSYYqEvJkE0lZ04hCOXuJM7aaZk/cqorkjTTxTg5flNNmgTkinIMKLso7xsqQAA==}
    engines: {node: '>=16.20.0'}
    cpu: [arm64]
    os: [darwin]

  '@typescript/typescript-darwin-x64@7.1.2':
    resolution: {integrity: sha512-M6lYqP/RRk/R7qhC1/1w529Ta9j+xPmPC07VVqJffPRDcSeV6gapFu3z6kpjv8pt5D3ukjjonG7OZ+6laa4A9Q==}
    engines: {node: '>=16.20.0'}
    cpu: [x64]
    os: [darwin]

  '@typescript/typescript-freebsd-arm64@7.1.2':
    resolution: {integrity: sha512-HwXqnoIqGZw5Tqkg6rErOfs2LSsvQDJ1+QwoPVVVlS5UI9mUIc0/h+yAO6guvSn4gg9RqfcvxP2kcIIV4CxGGw==}
    engines: {node: '>=16.20.0'}
    cpu: [arm64]
    os: [freebsd]

  '@typescript/typescript-freebsd-x64@7.1.2':
    resolution: {integrity: sha512-rrb0b6dPAgqvLCu6/dz7+urwmnikpWlbo7f75GjZTL1yZzM0KTiDH3o+2uKorWW0U2+EoUHnzDxMKKWOFXB/0A==}
    engines: {node: '>=16.20.0'}
    cpu: [x64]
    os: [freebsd]

  '@typescript/typescript-linux-arm64@7.1.2':
    resolution: {integrity: sha512-zq0kYEeJC23DfgGqh8muxOJEAhNxbWpsHpjz1iSex7sO7mX5tGZsLPmIGQO7IkJPQYNLxSQRX4FHpvH094uT1w==}
    engines: {node: '>=16.20.0'}
    cpu: [arm64]
    os: [linux]

  '@typescript/typescript-linux-arm@7.1.2':
    resolution: {integrity: sha512-FyanH4+/SarhqHEKDgTEObfKxoIWAlyMCwU37gAoZY9S3Fz6IOttqXQzL4QWac2hGZglbLw8RWyNiDcU9gGO0Q==}
    engines: {node: '>=16.20.0'}
    cpu: [arm]
    os: [linux]

  '@typescript/typescript-linux-loong64@7.1.2':
    resolution: {integrity: sha512-0KSGwfqibTsLMvWZ7Y7jqZNeGYLpi8ckcbW9Ucm9/nuyIrbo305TcQcpDw0Cr+Mq5+LNnCLyYBjAsqtOb9q13w==}
    engines: {node: '>=16.20.0'}
    cpu: [loong64]
    os: [linux]

  '@typescript/typescript-linux-mips64el@7.1.2':
    resolution: {integrity: sha512-XOOBsphHfdsTli6N7YE7NjkEVimdEABnlM1uebgI7nkmPJfJNjWcx9+y90UnKL/vY6w84XriVtClZySTb4VUTQ==}
    engines: {node: '>=16.20.0'}
    cpu: [mips64el]
    os: [linux]

  '@typescript/typescript-linux-ppc64@7.1.2':
    resolution: {integrity: sha512-39qp4v0NxL4XMmTpFks6IMSgsDmJnXKXCF7X/QQav3saRdETDIqd2CVN+z3zr/h9xywlwSt3/d+Wf7lmcn3Yow==}
    engines: {node: '>=16.20.0'}
    cpu: [ppc64]
    os: [linux]

  '@typescript/typescript-linux-riscv64@7.1.2':
    resolution: {integrity: sha512-DLoZiLLG20x0PijSJ6dNzxrrzyTNRSzxg5tJQitP1kUp7noNuaZgVR2LGBnv0/wZQzvTNJZZ1JY5Accsu5GLXQ==}
    engines: {node: '>=16.20.0'}
    cpu: [riscv64]
    os: [linux]

  '@typescript/typescript-linux-s390x@7.1.2':
    resolution: {integrity: sha512-QM2qw0r6ipAknjGP+MAudLz8A6AWOy+Omy0MI7sFGRfP4XqcHOStZLS4IQa24wyfB6IilEo0jBnEcBpmIcRwyQ==}
    engines: {node: '>=16.20.0'}
    cpu: [s390x]
    os: [linux]

  '@typescript/typescript-linux-x64@7.1.2':
    resolution: {integrity: sha512-LSv/JtN5OWFCbptROBUlqgGaYF1f7oF8jDCvrZiGIUQJZZEfCWI6QPVzV3L/o8at0PavPSzrjVhfUPdpJvg0cg==}
    engines: {node: '>=16.20.0'}
    cpu: [x64]
    os: [linux]

  '@typescript/typescript-netbsd-arm64@7.1.2':
    resolution: {integrity: sha512-SIdelBM3Ez7gnKRKX7E+G3amRZxOfFOXNBG1+ctQ2o1WwXu1xv9vFUJZMNtEphmAA+X/kn1qMICra3Ere6xnBw==}
    engines: {node: '>=16.20.0'}
    cpu: [arm64]
    os: [netbsd]

  '@typescript/typescript-netbsd-x64@7.1.2':
    resolution: {integrity: sha512-2ARc0RcV2C4ZMk5IGY2F7CwxQG109haDqKhW/ipjcqwcpirBA6Hsco80Fd1BEmEsEZZxRCNRsOTYDmry4hmvjg==}
    engines: {node: '>=16.20.0'}
    cpu: [x64]
    os: [netbsd]

  '@typescript/typescript-openbsd-arm64@7.1.2':
    resolution: {integrity: sha512-7jGJg4ONS55EDZ1XM9NjAh8KMzs12d8Z5D9fNmXZCENUV9w9DsbTi6+tuJkZz+duv/2qwG4DN/uAjl/Hjld/mw==}
    engines: {node: '>=16.20.0'}
    cpu: [arm64]
    os: [openbsd]

  '@typescript/typescript-openbsd-x64@7.1.2':
    resolution: {integrity: sha512-9eVxgWWbFYKitj1QdWooGuGtkRi9/G0voRkavzDSofnCeKk66fGTRnpl77JoeQvrQURQu2NdbE6W+1giO6Mpnw==}
    engines: {node: '>=16.20.0'}
    cpu: [x64]
    os: [openbsd]

  '@typescript/typescript-sunos-x64@7.1.2':
    resolution: {integrity: sha512-o38jupUDH8Q+JE1i8CKZU4Qo54LTmpwXec0zajQ9L/hxSR/C/9NRYWa1oTM5KOBIAiPKThx5zCWNs0UNEfIeLg==}
    engines: {node: '>=16.20.0'}
    cpu: [x64]
    os: [sunos]

  '@typescript/typescript-win32-arm64@7.1.2':
    resolution: {integrity: sha512-rX04yghyJ/j+MHeTZ4tF+UEGxJd5ou3vN8/MhEP1HyiGwxDx+di6AWv7jfQppBW5L31d9eIraIgkI64SDwYiFA==}
    engines: {node: '>=16.20.0'}
    cpu: [arm64]
    os: [win32]

  '@typescript/typescript-win32-x64@7.1.2':
    resolution: {integrity: sha512-SNVdGaIOq1Ju3DwgbFp6ZgO3mLjR2Glav8VZkTVcfl3yrVVnU5XXKHLHzSNuuQzh/eB72A/+ekqeJ3vr8ofvgQ==}
    engines: {node: '>=16.20.0'}
    cpu: [x64]
    os: [win32]

  '@vitest/mocker@5.1.2':
    resolution: {integrity: sha512-UGc97wUIy0Ji2+9GxzHEJiOhiwkaukgE7VYcUNnjpX3sWnwQ8XogmNXX4WyOukxYgKb8Nh2XFa7KId0ZjpmVhQ==}
    peerDependencies:
      msw: ^2.4.9 || ^3.0.0
      vite: ^6.0.0 || ^7.0.0 || ^8.0.0
    peerDependenciesMeta:
      msw:
        optional: true
      vite:
        optional: true

  '@vitest/spy@5.1.2':
    resolution: {integrity: sha512-PQl0/3+p9GaY71+MHywN6oyHfLhVDD5kcbm7oNRldA2F0ExMU3S8RQdnpteJ9gFAdK5P6KCgE6LqCpUgy57KzA==}

  acorn@8.19.2:
    resolution: {integrity: sha512-UlXz1bm+5jr58+6wbIbp2doUeFW8j+aQzLQjdP5o3jymYJ4GzQcYgqEKrMXG+4GSaQ3UB6pF6TmtxQwLmLq6gA==}
    engines: {node: '>=0.4.0'}
    hasBin: true

  ansi-regex@6.6.0:
    resolution: {integrity: sha512-XZ5apbzreCbXSKwPjJstu8R0zOi247w3XYwWxtwBXgpZrCyc1Ka7p9/xY0A9/diMewmHbEKz+FIraWaEWjlN5g==}
    engines: {node: '>=12'}

  ansi-styles@6.2.3:
    resolution: {integrity: sha512-4Dj6M28JB+oAH8kFkTLUo+a2jwOFkuqb3yucU0CANcRRUbxS0cP0nZYCGjcc3BNXwRIsUVmDGgzawme7zvJHvg==}
    engines: {node: '>=12'}

  any-promise@1.3.0:
    resolution: {integrity: sha512-7UvmKalWRt1wgjL1RrGxoSJW/0QZFIegpeGvZG9kjp8vrRu55XTHbwnqq2GpXm9uLbcuhxm3IqX9OB4MZR1b2A==}

  assertion-error@2.0.1:
    resolution: {integrity: sha512-Izi8RQcffqCeNVgFigKli1ssklIbpHnCYc6AknXGYoB6grJqyeby7jv12JUQgmTAnIDnbck1uxksT4dzN3PWBA==}
    engines: {node: '>=12'}

  bundle-require@5.1.0:
    resolution: {integrity: sha512-3WrrOuZiyaaZPWiEt4G3+IffISVC9HYlWueJEBWED4ZH4aIAC2PnkdnuRrR94M+w6yGWn4AglWtJtBI8YqvgoA==}
    engines: {node: ^12.20.0 || ^14.13.1 || >=16.0.0}
    peerDependencies:
      esbuild: '>=0.18'

  cac@7.1.1:
    resolution: {integrity: sha512-8zc+h51HxpodKsA7L4PpBNd+9qlrfuUcyUDE5a793BJfN4NZgwk7v9NmrY3ptZ+Sk0+ToigxSzkb47AsEgyizw==}
    engines: {node: '>=20.19.0'}

  chai@6.3.0:
    resolution: {integrity: sha512-XWAtwJ6OHO+tj0EKCs0Y2UamnyOxseZWltU4x2U2wh8g4AigdjwvtUjvLP2tqkA/avxHEtzxNaqGq/YGNwckKg==}
    engines: {node: '>=18'}

  chokidar@5.0.0:
    resolution: {integrity: sha512-TQMmc3w+5AxjpL8iIiwebF73dRDF4fBIieAqGn9RGCWaEVwQ6Fb2cGe31Yns0RRIzii5goJ1Y7xbMwo1TxMplw==}
    engines: {node: '>= 20.19.0'}

  chromium-bidi@157.0.8090-0:
    resolution: {integrity: sha512-KJw7IQgqXwxpJgJlEIPg5mr2ZoqA+jkTRtc5EABI7sUJ3bu3cpI7NuEBoj4Gn1AsF78CaT9So5WQWspK3/wYag==}
    engines: {node: '>=20.19.0 <22.0.0 || >=22.12.0'}
    peerDependencies:
      devtools-protocol: '*'

  cliui@9.0.1:
    resolution: {integrity: sha512-k7ndgKhwoQveBL+/1tqGJYNz097I7WOvwbmmU2AR5+magtbjPWQTS1C5vzGkBC8Ym8UWRzfKUzUUqFLypY4Q+w==}
    engines: {node: '>=20'}

  commander@15.1.0:
    resolution: {integrity: sha512-cgnQ88TRrWcC7pVq46RzJVRMktu3W2RcbnoidnfBsl1bmDCBwJS/udcIZpKoCrbAYYaCqsz1yZCVIgbIaU3ddQ==}
    engines: {node: '>=22.12.0'}

  commander@4.1.1:
    resolution: {integrity: sha512-NOKm8xhkzAjzFx8B2v5OAHT+u5pRQc2UCa2Vq9jYL/31o2wi9mxBA7LIFs3sV5VSC49z6pEhfbMULvShKj26WA==}
    engines: {node: '>= 6'}

  confbox@0.1.8:
    resolution: {integrity: sha512-RMtmw0iFkeR4YV+fUOSucriAQNb9g8zFR52MWCtl+cCZOFRNL6zeB395vPzFhEjjn4fMxXudmELnl/KF/WrK6w==}

  consola@3.4.2:
    resolution: {integrity: sha512-5IKcdX0nnYavi6G7TtOhwkYzyjfJlatbjMjuLSfE2kYT5pMDOilZ4OvMhi637CcDICTmz3wARPoyhqyX1Y+XvA==}
    engines: {node: ^14.18.0 || >=16.10.0}

  detect-libc@2.1.2:
    resolution: {integrity: sha512-Btj2BOOO83o3WyH59e8MgXsxEQVcarkUOpEYrubB0urwnN10yQ364rsiByU11nZlqWYZm05i/of7io4mzihBtQ==}
    engines: {node: '>=8'}

  devtools-protocol@0.0.1756183:
    resolution: {integrity: sha512-ZRO5szxXXxeeNmZUfcbfsOan1hXrnluXbFxyYUDUeXrEGn1uUEgMueLfqzOPgWHHiMj0/j67OufnzNY366ccpQ==}

  emoji-regex@10.6.0:
    resolution: {integrity: sha512-toUI84YS5YmxW219erniWD0CIVOo46xGKColeNQRgOzDorgBi1v4D71/OFzgD9GO2UGKIv1C3Sp8DAn0+j5w7A==}

  es-module-lexer@2.3.2:
    resolution: {integrity: sha512-poHGpORABojJJucnV9KbOavETW8lBVnphkW77ER5/BQ5Fz7oXSoCNek7IH3vR5nRjdsEz926ibFYX8KtLQmdyw==}

  esbuild@0.28.2:
    resolution: {integrity: sha512-HKVLS8dvII+xoKW9kmqxbRKrnWEXfJJr/FZhhJmiqIB0e053QNYFqOBouTMO/k5sID4MvCiUCvv8b9M4h32wIA==}
    engines: {node: '>=18'}
    hasBin: true

  escalade@3.2.0:
    resolution: {integrity: sha512-WUj2qlxaQtO4g6Pq5c29GTcWGDyd8itL8zTlipgECz3JesAiiOKotd8JU6otB3PACgG6xkJUyVhboMS+bje/jA==}
    engines: {node: '>=6'}

  estree-walker@3.0.3:
    resolution: {integrity: sha512-7RUKfXgSMMkzt6ZuXmqapOurLGPPfgj6l9uRZ7lRGolvk0y2yocc35LdcxKC5PQZdn2DMqioAQ2NoWcrTKmm6g==}

  expect-type@1.5.0:
    resolution: {integrity: sha512-GmhzB1GRLSX1h6PkvlSLZ5g9dSmoA45D/PVnMUSpRAq5v+SnU6ebUb5vZCSel+fzU8D6R2+LDpefqZCTDsvOmQ==}
    engines: {node: '>=12.0.0'}

  fast-check@5.0.1:
    resolution: {integrity: sha512-QhqzI5HwDBlYie0+RelgFvb/M8vadSaq23nAGsVU8KDYrVAog+2xMJ7OOLLhQEsCR4hjQ+UMSNMXaBBnKjZ7fA==}
    engines: {node: '>=22.12.0'}

  fast-string-truncated-width@3.0.3:
    resolution: {integrity: sha512-0jjjIEL6+0jag3l2XWWizO64/aZVtpiGE3t0Zgqxv0DPuxiMjvB3M24fCyhZUO4KomJQPj3LTSUnDP3GpdwC0g==}

  fast-string-width@3.0.2:
    resolution: {integrity: sha512-gX8LrtNEI5hq8DVUfRQMbr5lpaS4nMIWV+7XEbXk2b8kiQIizgnlr12B4dA3ZEx3308ze0O4Q1R+cHts8kyUJg==}

  fast-wrap-ansi@0.2.4:
    resolution: {integrity: sha512-JOeD2reFcbgF7Qz7OXH6wZ+BQUGGJYvMBjYl6wGJHhAe2sLahOawXXMYdoV37pGZnjp/RY5d5XFijOgO20CWMw==}

  fdir@6.5.0:
    resolution: {integrity: sha512-tIbYtZbucOs0BRGqPJkshJUYdL+SDH7dVM8gjy+ERp3WAUjLEFJE+02kanyHtwjWOnwrKYBiwAmM0p4kLJAnXg==}
    engines: {node: '>=12.0.0'}
    peerDependencies:
      picomatch: ^3 || ^4
    peerDependenciesMeta:
      picomatch:
        optional: true

  fix-dts-default-cjs-exports@1.0.1:
    resolution: {integrity: sha512-pVIECanWFC61Hzl2+oOCtoJ3F17kglZC/6N94eRWycFgBH35hHx0Li604ZIzhseh97mf2p0cv7vVrOZGoqhlEg==}

  fsevents@2.3.3:
    resolution: {integrity: sha512-5xoDfX+fL7faATnagmWPpbFtwh/R77WmMMqqHGS65C3vvB0YHrgF+B1YmZ3441tMj5n63k0212XNoJwzlhffQw==}
    engines: {node: ^8.16.0 || ^10.6.0 || >=11.0.0}
    os: [darwin]

  gecko-profiler-demangle@0.4.0:
    resolution: {integrity: sha512-WjhdtiUkfunOJO1Snsly6hI3hpUpxSVAXruL4PmN26/3ULLhTEXnWkeUZsEpZrz+Kpn3yCzpNXJ7Q3q2jJTUtg==}

  get-caller-file@2.0.5:
    resolution: {integrity: sha512-DyFP3BM/3YHTQOCUL/w0OZHR0lpKeGrxotcHWcqNEdnltqFwXVfhEBQ94eIo34AfQpo0rGki4cyIiftY06h2Fg==}
    engines: {node: 6.* || 8.* || >= 10.*}

  get-east-asian-width@1.7.0:
    resolution: {integrity: sha512-XjH1AECxf0giL2V1aU8vKyRR2ppRUb5c0EvT7zuJTokQ74bNo52zOtghqdWIqrhUD79fo3x0WfKZdOqxF6LG1Q==}
    engines: {node: '>=18'}

  human-id@4.2.2:
    resolution: {integrity: sha512-Z+8unD6em/MJwyrkWQ2M3wygRGI1+MztbutiNwk1DCuEPXOZRWGjtcMPZYP1exY9iNZMhd7ZOSMQSo9WYtiQRw==}
    hasBin: true

  hyparquet-writer@0.17.0:
    resolution: {integrity: sha512-GZ4QeopztjSli/Sz1dSOP/TrSKtwG2ydP2yuPMxeiZnho+PCXF7x+wx8OIVtpQn8rcv559IH1EJMHnTbv0sn+Q==}

  hyparquet@1.31.5:
    resolution: {integrity: sha512-KPVfaxW8xOiO2/4fjeiBfFNEXhGVw9tfcb9ha2iNZdJ3J/yBjEwIeAnTyyuhllFFTb9YO9wg0DfRAOnm6KCvBg==}

  hyparquet@1.35.6:
    resolution: {integrity: sha512-ozLQ3l6OtBsaZZMvO6dC8x3Me/jY689jwirpb6+0gs/oBQ6QXZt64v4Z3JdPI6O5M9CZeRKEHTk1+2VALhvI9g==}

  iced-x86@1.21.0:
    resolution: {integrity: sha512-zHK5/RREJbD7N2BfbeiHJciHbZKCSwI5c34wASV9/B8vNe+mjOzqK8RIabhMLmqHv3L6UvuFDlpdS/dqleQyeA==}

  import-meta-resolve@4.2.0:
    resolution: {integrity: sha512-Iqv2fzaTQN28s/FwZAoFq0ZSs/7hMAHJVX+w8PZl3cY19Pxk6jFFalxQoIfW2826i/fDLXv8IiEZRIT0lDuWcg==}

  jju@1.4.0:
    resolution: {integrity: sha512-8wb9Yw966OSxApiCt0K3yNJL8pnNeIv+OEq2YMidz4FKP6nonSRoOXc80iXY4JaN2FC11B9qsNmDsm+ZOfMROA==}

  joycon@3.1.1:
    resolution: {integrity: sha512-34wB/Y7MW7bzjKRjUKTa46I2Z7eV62Rkhva+KkopW7Qvv/OSWBqvkSY7vusOPrNuZcUG3tApvdVgNB8POj3SPw==}
    engines: {node: '>=10'}

  jsonc-parser@3.3.1:
    resolution: {integrity: sha512-HUgH65KyejrUFPvHFPbqOY0rsFip3Bo5wb4ngvdi1EpCYWUQDC5V+Y7mZws+DLkr4M//zQJoanu1SP+87Dv1oQ==}

  koffi@3.5.1:
    resolution: {integrity: sha512-pCmXjnf0KQWd0b6mUwQiN0Rgf5DBqKiCDHa/zxNDFuQIOTg42GZPSXNohER/kvwZNFKxLXmFZz4Frv74VsYOkg==}

  launch-editor@2.14.2:
    resolution: {integrity: sha512-NHJEb30MGBCkmZXLZwz25t37QR4aY03ZzPYUJXOJaOa92uWwExI9SBQUuIznBYc1xkD7cJNGX7oc3Nl3sq2kQQ==}

  lightningcss-android-arm64@1.33.0:
    resolution: {integrity: sha512-gEpRTalKdosp4Bb8qWtc2iOgE5SeIHlpS1up9bFq2wAyYhl1UdTObYiHe98zEM9SQvSoqQZ1IQD0JNpg3Ml5pg==}
    engines: {node: '>= 12.0.0'}
    cpu: [arm64]
    os: [android]

  lightningcss-darwin-arm64@1.33.0:
    resolution: {integrity: sha512-Sciaz8eenNTKn9b3t7+xr0ipTp9YxKQY4npwQ3mrRuL0BAVHBLyZxofhaKBAVtzmtRZ/zTyo0/to4B1uWG/Djg==}
    engines: {node: '>= 12.0.0'}
    cpu: [arm64]
    os: [darwin]

  lightningcss-darwin-x64@1.33.0:
    resolution: {integrity: sha512-Z5UPAxzrjlWNNyGy6i65cJzzvgJ5D3T6wMvs+gWpY9d7qRhANrxqAp6LhxIgZhWEw18RfJTGcRxjuLIBr+m8XQ==}
    engines: {node: '>= 12.0.0'}
    cpu: [x64]
    os: [darwin]

  lightningcss-freebsd-x64@1.33.0:
    resolution: {integrity: sha512-QQM/Ti/hQajJwCY+RiWuCZ9sdtI/XQk7nDK5vC8kkdwixezOlDgvDx7+RT+QjK6FcFT4MpsuoBnHIo/O3StRRg==}
    engines: {node: '>= 12.0.0'}
    cpu: [x64]
    os: [freebsd]

  lightningcss-linux-arm-gnueabihf@1.33.0:
    resolution: {integrity: sha512-N7FVBe6iS24MlM6R/4RBTxGhQheZGs7tiQ9U32UtF75NzP5Q7xWPRqLBCKxlRQRk3rY1jCIPLzx7WzOhuUIRLQ==}
    engines: {node: '>= 12.0.0'}
    cpu: [arm]
    os: [linux]

  lightningcss-linux-arm64-gnu@1.33.0:
    resolution: {integrity: sha512-j2v/itmy4HlNxlc6voKXYgBqNi0Ng2LShg4z7GufpEgs05P+2suBVyi9I6YHq5uoVFx9ETin3eCEhLVyXGQnKg==}
    engines: {node: '>= 12.0.0'}
    cpu: [arm64]
    os: [linux]
    libc: [glibc]

  lightningcss-linux-arm64-musl@1.33.0:
    resolution: {integrity: sha512-yiO5ROMuYQgXbC60yjZU5CYSFZGKXL0HFATXt9mHJn1+zW55oCtMI9NfcVhYLMFDL7gV7oBPon/EmMMGg2OvtQ==}
    engines: {node: '>= 12.0.0'}
    cpu: [arm64]
    os: [linux]
    libc: [musl]

  lightningcss-linux-x64-gnu@1.33.0:
    resolution: {integrity: sha512-ar+Ju7LmcN0Jo4FpL4hpFybwNG9/3A/Br5KW2n2jyODg3MEZXaDYADdemoNS+BDNfMgKvylJLj4S5tyRActuAg==}
    engines: {node: '>= 12.0.0'}
    cpu: [x64]
    os: [linux]
    libc: [glibc]

  lightningcss-linux-x64-musl@1.33.0:
    resolution: {integrity: sha512-RYiYbkokw0trfKqqzfF55lginwEPrD3OJDfTuJzFs1MK6iFnDenaz1fqLLtX4ITG3OktJQXOeTaw1awrBAlZPw==}
    engines: {node: '>= 12.0.0'}
    cpu: [x64]
    os: [linux]
    libc: [musl]

  lightningcss-win32-arm64-msvc@1.33.0:
    resolution: {integrity: sha512-1K+MPfLSFVpphzpdbfkhlWk6wBrTObBzS2T6db10PNOZgR9GoVsAWzwNyuhUYYbTp23j+4RrncfujZ4uAzXvwA==}
    engines: {node: '>= 12.0.0'}
    cpu: [arm64]
    os: [win32]

  lightningcss-win32-x64-msvc@1.33.0:
    resolution: {integrity: sha512-OlEICDx/Xl0FqSp4bry8zFnCvGpig3Gl4gCquvYwHuqJKEC1+n9NgDniFvqHGmMv1ZkqDJrDqKKSykTDX+ehuA==}
    engines: {node: '>= 12.0.0'}
    cpu: [x64]
    os: [win32]

  lightningcss@1.33.0:
    resolution: {integrity: sha512-WkUDrojuJs0xkgGf2udWxa3yGBRxPtxUkB79i6aCZLRgc7PM8fZe9TosfPDcvEpQZbuFASnHYmRLBLUbmLOIIA==}
    engines: {node: '>= 12.0.0'}

  lilconfig@3.1.5:
    resolution: {integrity: sha512-aRAOI9Ia43ygL4o1EOmC/sc/0OFxrm7qcQngiIyWaqVnSnz932ybJ07zyCcgMNGSDP8Yxaf88Xj1zHEXmvQ4SA==}
    engines: {node: '>=14'}

  lines-and-columns@1.2.4:
    resolution: {integrity: sha512-7ylylesZQ/PV29jhEDl3Ufjo6ZX7gCqJr5F7PKrqc93v7fzSymt1BpwEU8nAUXs8qzzvqhbjhK5QZg6Mt/HkBg==}

  load-tsconfig@0.2.5:
    resolution: {integrity: sha512-IXO6OCs9yg8tMKzfPZ1YmheJbZCiEsnBdcB03l0OcfK9prKnJb96siuHCr5Fl37/yo9DnKU+TLpxzTUspw9shg==}
    engines: {node: ^12.20.0 || ^14.13.1 || >=16.0.0}

  magic-string@0.30.21:
    resolution: {integrity: sha512-vd2F4YUyEXKGcLHoq+TEyCjxueSeHnFxyyjNp80yg0XV4vUhnDer/lvvlqM/arB5bXQN5K2/3oinyCRyx8T2CQ==}

  magic-string@1.5.4:
    resolution: {integrity: sha512-h3hh94s2g376Fvz58EmyQopu6y+lwzlFt16iMSfhm8WY9NMCxbBszS/n6vrFU8HwZZOc+INayL+kqTi6wcOtPw==}

  mitt@3.0.1:
    resolution: {integrity: sha512-vKivATfr97l2/QBCYAkXYDbrIWPM2IIKEl7YPhjCvKlG3kE2gm+uBo6nEXK3M5/Ffh/FLpKExzOQ3JJoJGFKBw==}

  mlly@1.8.2:
    resolution: {integrity: sha512-d+ObxMQFmbt10sretNDytwt85VrbkhhUA/JBGm1MPaWJ65Cl4wOgLaB1NYvJSZ0Ef03MMEU/0xpPMXUIQ29UfA==}

  modern-tar@0.8.7:
    resolution: {integrity: sha512-q17gyzLiCw2wf/Rcl5c3EA5ynB2hOHb5+qMpbaILOQBaTiBx9bumfXC5sMk0wQrVoLtlBhW77dJTnLArlczsGg==}
    engines: {node: '>=18.0.0'}

  mri@1.2.0:
    resolution: {integrity: sha512-tzzskb3bG8LvYGFF/mDTpq3jpI6Q9wc3LEmBaghu+DdCssd1FakN7Bc0hVNmEyGq1bq3RgfkCb3cmQLpNPOroA==}
    engines: {node: '>=4'}

  mz@2.7.0:
    resolution: {integrity: sha512-z81GNO7nnYMEhrGh9LeymoE4+Yr0Wn5McHIZMK5cfQCl+NDX08sCZgUc9/6MHni9IWuFLm1Z3HTCXu2z9fN62Q==}

  nanoid@3.3.20:
    resolution: {integrity: sha512-uKdg2G3GNCKQn9byYOpxbGqrT2fGO5KRt5J/8b3pok8rT6qxGWF6hxMyJiEYtAf+FVyYuD9hRaDqX5uPFYJ4ZQ==}
    engines: {node: ^10 || ^12 || ^13.7 || ^14 || >=15.0.1}
    hasBin: true

  napi-windows-process-start-time@0.1.0:
    resolution: {integrity: sha512-zHxhzKsIFu3elch3eFw69WEUGc79DFhbc3nD/WEOzWL/pFFLZRW13EHnuO0c+0YjncE5uCaS9ICHxOBXkb6vPw==}
    engines: {node: '>=20'}
    cpu: [x64, arm64]
    os: [win32]

  object-assign@4.1.1:
    resolution: {integrity: sha512-rJgTQnkUnH1sFw8yT6VSU3zD3sWmu6sZhIseY8VX+GRu3P6F7Fu+JNDoXfklElbLJSnc3FUQHVe4cU5hj+BcUg==}
    engines: {node: '>=0.10.0'}

  obug@3.0.0:
    resolution: {integrity: sha512-5vvB5+W7ePv+p3uqxi+RcW1XAzLW0/hxt3/4X4Lc4qHudzOhmBiBwOY6DRob4WnanAEGvNcLjF+KNOufrUoEQw==}
    engines: {node: '>=12.20.0'}

  oxc-parser@0.166.0:
    resolution: {integrity: sha512-wdrqB07Y67AHcvJCZwlMf8nLNXmnayUwErdQF6Bl3PV3XBwaHRuLr2El6fYTi9bmTvudRKn3eBxN1Zca3nHctA==}
    engines: {node: ^20.19.0 || >=22.12.0}

  package-manager-detector@1.11.0:
    resolution: {integrity: sha512-HiGyGKQTLCkHDhTaAMMoxs72r4UeUPJrglRSTrj8QBCFcIQFJVU2jaEt2dMnZbiDFtg/ADjTjQRoXlX2uCrLEg==}

  pathe@2.0.3:
    resolution: {integrity: sha512-WUjGcAqP1gQacoQe+OBJsFA7Ld4DyXuUIjZ5cc75cLHvJ7dtNsTugphxIADwspS+AraAUePCKrSVtPLFj/F88w==}

  pbf@5.2.1:
    resolution: {integrity: sha512-5s6y6g3akGMF98eemb+3QZAWTCUHyox40TJOwcY4M1w40RvoXrfbRUVmY02RlRiEPyE6KVaM0xxfF4+4vjSJTQ==}
    hasBin: true

  picocolors@1.1.1:
    resolution: {integrity: sha512-xceH2snhtb5M9liqDsmEw56le376mTZkEX/jEb/RxNFyegNul7eNslCXP9FDj/Lcu0X8KEyMceP2ntpaHrDEVA==}

  picomatch@4.0.7:
    resolution: {integrity: sha512-qcJu88Q2IWqJsDD529JKMdwGm/dvInW4HvQnRwiH9JtihJvzGOscDtHE3x1pBKeUOTysQ8kVmLnJ2kJu7yhcGA==}
    engines: {node: '>=12'}

  pirates@4.0.7:
    resolution: {integrity: sha512-TfySrs/5nm8fQJDcBDuUng3VOUKsd7S+zqvbOTiGXHfxX4wK31ard+hoNuvkicM/2YFzlpDgABOevKSsB4G/FA==}
    engines: {node: '>= 6'}

  pkg-types@1.3.1:
    resolution: {integrity: sha512-/Jm5M4RvtBFVkKWRu2BLUTNP8/M2a+UwuAX+ae4770q1qVGtfjG+WTCupoZixokjmHiry8uI+dlY8KXYV5HVVQ==}

  playwright-core@1.66.1:
    resolution: {integrity: sha512-lP5efAl+gYWinAxY57w9Nmrx84KG5xTxwNkMp+wygEFVXHLLjSIoVqRqW0DgJlLcTdr4qOKjyiyMb3tLHxJBAg==}
    engines: {node: '>=20'}
    hasBin: true

  postcss-load-config@6.0.1:
    resolution: {integrity: sha512-oPtTM4oerL+UXmx+93ytZVN82RrlY/wPUV8IeDxFrzIjXOLF1pN+EmKPLbubvKHT2HC20xXsCAH2Z+CKV6Oz/g==}
    engines: {node: '>= 18'}
    peerDependencies:
      jiti: '>=1.21.0'
      postcss: '>=8.0.9'
      tsx: ^4.8.1
      yaml: ^2.4.2
    peerDependenciesMeta:
      jiti:
        optional: true
      postcss:
        optional: true
      tsx:
        optional: true
      yaml:
        optional: true

  postcss@8.5.36:
    resolution: {integrity: sha512-xtTdWMq3idgw8JrA8BxOhKgOaF+KNN+1AU8lllOL9IitCaFOmlvTNB1UEqiFQVIUU9jZy6M5A75YDrA3HpOIyg==}
    engines: {node: ^10 || ^12 || >=14}

  protocol-buffers-schema@3.6.1:
    resolution: {integrity: sha512-VG2K63Igkiv9p76tk1lilczEK1cT+kCjKtkdhw1dQZV3k3IXJbd3o6Ho8b9zJZaHSnT2hKe4I+ObmX9w6m5SmQ==}

  publint@0.3.25:
    resolution: {integrity: sha512-WMMbn/d7JqRlfXQL/JUI4n5skC8cJ5WVr8/wT5mmiYWkUdENkZr1I5rgs2+dQPVRgoJd+JRYtB46MTsuDylw9g==}
    engines: {node: '>=18'}
    hasBin: true

  puppeteer-core@26.3.0:
    resolution: {integrity: sha512-FUwJEAhsIpKZQ6OMI6TkoxLUqbBaxIb7wHgiZ4hmL5efv6IQY56NiIf7m3YWRvdoVn0KeTWXEGJQEnEreSo/ig==}
    engines: {node: '>=22.12.0'}

  pure-rand@8.4.2:
    resolution: {integrity: sha512-vvuOGgcuPJAirlHvuQw1TrOiw7ptaIXXmIbNuiNOY6lNGJJH49PQ1Kj4nd783nPdQhQdicgOjVI2yI/9BD6/Ng==}

  readdirp@5.1.1:
    resolution: {integrity: sha512-Kko+Y5XQ6fM+Ce3dq3m9YGxnacYZYl9cA1wZjaF3Vbry2L3i1qVg8+CAgNPsXRArPMUMCaOR7oa9Nqntc43JKA==}
    engines: {node: '>= 20.19.0'}

  resolve-from@5.0.0:
    resolution: {integrity: sha512-qYg9KP24dD5qka9J47d0aVky0N+b4fTU89LN9iDnjB5waksiC49rvMB0PrUJQGoTmH50XPiqOvAjDfaijGxYZw==}
    engines: {node: '>=8'}

  rolldown@1.6.0:
    resolution: {integrity: sha512-H0C5vEUKNnSf+RE2ZAx4VHMOX8taWVXwTaQTXVvluKxJyew/IBeyK+WzAIobk4CkV7RGkxb43SVnggpsk4O3MQ==}
    engines: {node: ^20.19.0 || >=22.12.0}
    hasBin: true

  rollup@4.71.1:
    resolution: {integrity: sha512-5Wu/klxqKQmw8Nm0fihfD8bLQjvHMxaqp1sfJlfWg1mMkKpHcvxeBte2r3Jl1H9Dedm+BheVRtF6Arfsy0+0AQ==}
    engines: {node: '>=18.0.0', npm: '>=8.0.0'}
    hasBin: true

  sade@1.8.1:
    resolution: {integrity: sha512-xal3CZX1Xlo/k4ApwCFrHVACi9fBqJ7V+mwhBsuf/1IOKbBy098Fex+Wa/5QMubw09pSZ/u8EY8PWgevJsXp1A==}
    engines: {node: '>=6'}

  semver@7.8.6:
    resolution: {integrity: sha512-9lpSSU4Mly3mrtruwLs1eLK6+gzbzqeBFwRNjIjE+9LuDpWdYctrQlQ3ej1Ilgi7gknpsTRnPoLP8DpCHqHIJw==}
    engines: {node: '>=10'}
    hasBin: true

  shell-quote@1.12.1:
    resolution: {integrity: sha512-sQ6hnTp4V2/qmAV5HniaAkzIuAO6BmdVkf4V98XJEXNP8PMDf5OLyPBGyia3cXuL24QSD3moZ36UFV3FgUyPZA==}
    engines: {node: '>= 0.4'}

  sisteransi@2.0.1:
    resolution: {integrity: sha512-Xeg0ma58PRiVJnAZKotI4Re8LKcjRIvle3ynYviPguyb7NVYgMqnhCf0zQxxkKj26vxL0ZPsC9cicDyRDeZbwA==}
    engines: {node: '>=20'}

  source-map-js@1.3.0:
    resolution: {integrity: sha512-pdUVfIWcK0kCgK831ibqkZDcL7I9zljjOu0TQFnA+fiQ6y1CYqYB7RkTOHHO45FGMg5P/Mvk/+4ToQ7gAYAL5Q==}
    engines: {node: '>=6.0.0'}

  std-env@4.3.0:
    resolution: {integrity: sha512-OtU/EgQ1kIm5KwqQpBC6ZEMXrZRui11w8zgfTWp8cdO9B8OaPsbA8bTHO2P+HNo1VlUTGMVBwPhydu6poeXiag==}

  string-width@7.2.0:
    resolution: {integrity: sha512-tsaTIkKW9b4N+AEj+SVA+WhJzV7/zMhcSu78mLKWSk7cXMOSHsBKFWUs0fWwq8QyK3MgJBQRX6Gbi4kYbdvGkQ==}
    engines: {node: '>=18'}

  string-width@8.3.0:
    resolution: {integrity: sha512-ZbmZM0JCihQN91dWnxoipT2KOEyHqEyfRXUyjuRhW8b/xnqPDoq4gWEVApTVa9db2wN8mmoikgFBbjh71+cGeQ==}
    engines: {node: '>=20'}

  strip-ansi@7.2.0:
    resolution: {integrity: sha512-yDPMNjp4WyfYBkHnjIRLfca1i6KMyGCtsVgoKe/z1+6vukgaENdgGBZt+ZmKPc4gavvEZ5OgHfHdrazhgNyG7w==}
    engines: {node: '>=12'}

  sucrase@3.35.1:
    resolution: {integrity: sha512-DhuTmvZWux4H1UOnWMB3sk0sbaCVOoQZjv8u1rDoTV0HTdGem9hkAZtl4JZy8P2z4Bg0nT+YMeOFyVr4zcG5Tw==}
    engines: {node: '>=16 || 14 >=14.17'}
    hasBin: true

  thenify-all@1.6.0:
    resolution: {integrity: sha512-RNxQH/qI8/t3thXJDwcstUO4zeqo64+Uy/+sNVRBx4Xn2OX+OZ9oP+iJnNFqplFra2ZUVeKCSa2oVWi3T4uVmA==}
    engines: {node: '>=0.8'}

  thenify@3.3.1:
    resolution: {integrity: sha512-RVZSIV5IG10Hk3enotrhvz0T9em6cyHBLkH/YAZuKqd8hRkKhSfCGIcP2KUY0EPxndzANBmNllzWPwak+bheSw==}

  tinybench@6.2.7:
    resolution: {integrity: sha512-CO9+BMBghgpeuvBvpfD6JBr8BTYriqINlXMgiBuAOfRVeId67nXQVgpIbBq/nuT43hxQjq7F92rxWNo3bsZhJw==}
    engines: {node: '>=20.0.0'}

  tinyexec@1.6.0:
    resolution: {integrity: sha512-0NVlXz0MHQ2c6UkCEgasj3w0M8hMj3KBF1Gy35yH0yJtOowfcoRj3pei9jZYJz5a4Z4MMLL/S7/5d2Tg0fX4Cw==}
    engines: {node: '>=18'}

  tinyglobby@0.2.17:
    resolution: {integrity: sha512-wXR/dYpcqKmfWpEdZjiKJOwCNFndD0DMnrW/cYjVGttEkBfVgcLFHoNrlj47mjOVic9yyNu65alsgF4NQyTa2g==}
    engines: {node: '>=12.0.0'}

  tree-kill@1.2.2:
    resolution: {integrity: sha512-L0Orpi8qGpRG//Nd+H90vFB+3iHnue1zSSGmNOOCh1GLJ7rUKVwV2HvijphGQS2UmhUZewS9VgvxYIdgr+fG1A==}
    hasBin: true

  ts-interface-checker@0.1.13:
    resolution: {integrity: sha512-Y/arvbn+rrz3JCKl9C4kVNfTfSm2/mEp5FSz5EsZSANGPSlQrpRI5M4PKF+mJnE52jOO90PnPSc3Ur3bTQw0gA==}

  tsup@9.0.0:
    resolution: {integrity: sha512-DHgb0bfo2gFKybOa8dRFMiHSqzWWhMkfNK0f902VVquWQtDBWExNgidHszjjDKaFd12pWPgzumpWf9nGr3gzFg==}
    engines: {node: ^22.18.0 || ^24.11.0 || >=26.0.0}
    hasBin: true
    peerDependencies:
      '@microsoft/api-extractor': ^7.36.0
      '@swc/core': ^1
      postcss: ^8.4.12
      typescript: '>=4.5.0'
    peerDependenciesMeta:
      '@microsoft/api-extractor':
        optional: true
      '@swc/core':
        optional: true
      postcss:
        optional: true
      typescript:
        optional: true

  turbo@2.11.20:
    resolution: {integrity: sha512-e+RbpOAtFXA2Nan0p3bDLA5StWSV9QJl2V4Ehsm7PUbwK44iWOPnKFP5zxaQLMifokMNGo5cj+mgY6NqKgaH2w==}
    hasBin: true

  typed-query-selector@2.12.5:
    resolution: {integrity: sha512-0nhoRX8zwHj4Og04Hl8vVsfSQUslwbr48icgyBAkCm0UeQ2r2kXMbi6fsKb2vwhGSjev1AwBsA17SZfbnfSvWg==}

  typescript@7.1.2:
    resolution: {integrity: sha512-cdQgy9zeZD9/O33DgeCRmRCC2Krndfwy28I/iE3smiIe94nXIxVHOHTWDa/uVFOXVjsUlc6IWAgtn7cGAVIEog==}
    engines: {node: '>=16.20.0'}
    hasBin: true

  ufo@1.6.4:
    resolution: {integrity: sha512-JFNbkD1Svwe0KvGi8GOeLcP4kAWQ609twvCdcHxq1oSL8svv39ZuSvajcD8B+5D0eL4+s1Is2D/O6KN3qcTeRA==}

  undici-types@8.9.0:
    resolution: {integrity: sha512-KTDyRTYX8sWmKXAikPHHSyc63CRPETMctyjKFupcC6OBLXT3xsN0e9aF7m+mIXutFWpUXuedtowG7iLOzp0kQg==}

  valibot@1.6.0:
    resolution: {integrity: sha512-r8Cpu38zehdfONp8KbtWDDAFR3S3sklmSm0hAn61yC5WUKJvMr4LTds+c3kQqkjw4bKliHlo29doqZk0mbiTXQ==}
    peerDependencies:
      typescript: '>=5'
    peerDependenciesMeta:
      typescript:
        optional: true

  vite@8.4.6:
    resolution: {integrity: sha512-b1z0zEJbkB03Zew5iB1JBhEDjfukt/W8pSMyfe+nkXt6H5Etws8QMNrupnu2+sbvy8zwHmW7He47DrYXSgpdAw==}
    engines: {node: ^20.19.0 || >=22.12.0}
    hasBin: true
    peerDependencies:
      '@types/node': ^20.19.0 || >=22.12.0
      '@vitejs/devtools': ^0.7.1 || ^0.8.0 || ^0.9.0
      esbuild: ^0.27.0 || ^0.28.0
      jiti: '>=1.21.0'
      less: ^4.0.0
      sass: ^1.70.0
      sass-embedded: ^1.70.0
      stylus: '>=0.54.8'
      sugarss: ^5.0.0
      terser: ^5.16.0
      tsx: ^4.8.1
      yaml: ^2.4.2
    peerDependenciesMeta:
      '@types/node':
        optional: true
      '@vitejs/devtools':
        optional: true
      esbuild:
        optional: true
      jiti:
        optional: true
      less:
        optional: true
      sass:
        optional: true
      sass-embedded:
        optional: true
      stylus:
        optional: true
      sugarss:
        optional: true
      terser:
        optional: true
      tsx:
        optional: true
      yaml:
        optional: true

  vitest@5.1.2:
    resolution: {integrity: sha512-VIa2wXV208WraXUbzH+dQUrGcFpPuaiRA8HlhXS8R6/sy9cynw6OMqGj8fmAlH1hot7huTCtWUE14+FdXU3eLw==}
    engines: {node: ^22.12.0 || ^24.0.0 || >=26.0.0}
    hasBin: true
    peerDependencies:
      '@edge-runtime/vm': '*'
      '@opentelemetry/api': ^1.9.0
      '@types/node': ^22.0.0 || >=24.0.0
      '@vitest/browser-playwright': 5.1.2
      '@vitest/browser-preview': 5.1.2
      '@vitest/browser-webdriverio': ^5.0.0-beta.5 || >=5.0.0
      '@vitest/coverage-istanbul': 5.1.2
      '@vitest/coverage-v8': 5.1.2
      '@vitest/ui': 5.1.2
      happy-dom: '*'
      jsdom: '*'
      vite: ^6.4.0 || ^7.0.0 || ^8.0.0
    peerDependenciesMeta:
      '@edge-runtime/vm':
        optional: true
      '@opentelemetry/api':
        optional: true
      '@types/node':
        optional: true
      '@vitest/browser-playwright':
        optional: true
      '@vitest/browser-preview':
        optional: true
      '@vitest/browser-webdriverio':
        optional: true
      '@vitest/coverage-istanbul':
        optional: true
      '@vitest/coverage-v8':
        optional: true
      '@vitest/ui':
        optional: true
      happy-dom:
        optional: true
      jsdom:
        optional: true

  webdriver-bidi-protocol@1.0.2:
    resolution: {integrity: sha512-nghazPI+J5RrLZ+qb6vMjC6l1/tnwqr2muVEax4Ufd6eIdcjeqNnhLsAxTG9s+7Zf4umgf0DrEwDC8CoU91nAA==}

  why-is-node-running@3.2.1:
    resolution: {integrity: sha512-Tb2FUhB4vUsGQlfSquQLYkApkuPAFQXGFzxWKHHumVz2dK+X1RUm/HnID4+TfIGYJ1kTcwOaCk/buYCEJr6YjQ==}
    engines: {node: '>=20.11'}
    hasBin: true

  wrap-ansi@9.0.2:
    resolution: {integrity: sha512-42AtmgqjV+X1VpdOfyTGOYRi0/zsoLqtXQckTmqTeybT+BDIbM/Guxo7x3pE2vtpr1ok6xRqM9OpBe+Jyoqyww==}
    engines: {node: '>=18'}

  ws@8.23.4:
    resolution: {integrity: sha512-fCvBW950sCPQdxt9hnxMvBNfEuoVX+yoX47AfFV1lrNkH2UVa51ek9M44MbNYqJ8yL6akB3JNdzSYGjeDv3DMw==}
    engines: {node: '>=10.0.0'}
    peerDependencies:
      bufferutil: ^4.0.1
      utf-8-validate: '>=5.0.2'
    peerDependenciesMeta:
      bufferutil:
        optional: true
      utf-8-validate:
        optional: true

  xz-decompress@0.2.3:
    resolution: {integrity: sha512-O8v6HG8T0PrKBcpyWA13GkSYWFvncwzuzcLx5A7++l3HsE3atmoetXjIxrZ/JV/nbvSZ7WS4+3XvREZuVn+rEA==}
    engines: {node: '>=16'}

  y18n@5.0.8:
    resolution: {integrity: sha512-0pfFzegeDWJHJIAmTLRP2DwHjdF5s7jo9tuztdQxAhINCdvS+3nGINqPd00AphqJR/0LhANUS6/+7SCb98YOfA==}
    engines: {node: '>=10'}

  yaml@2.9.1:
    resolution: {integrity: sha512-3NxN8+78OdzbT7C/WjGsyfPAtJaN3FNDsWxv7Y7mcDsT/oOmgW8BpyQQFFBnvZE3j9Y2Sdz1ULFLezL7Eb2yFw==}
    engines: {node: '>= 14.6'}
    hasBin: true

  yargs-parser@22.0.1:
    resolution: {integrity: sha512-gkUDz4TQOR0uDZku22nSnyeaCEpfoKlTKLGH1T5dpNU25rDX185GjC0y2xupfLAX0V+cxwjAoqREmh9XWqv5vQ==}
    engines: {node: ^20.19.0 || ^22.12.0 || >=23}

  yargs@18.2.1:
    resolution: {integrity: sha512-0jkW1G4tKoGBS83KX29iv8yjnnfWi2mpl/llURSvX+ldzzowcb7yfhGNWtoInymcYjRSqh1n/ZfcuJZoc/fZfQ==}
    engines: {node: ^20.19.0 || ^22.12.0 || >=23}

  zod@4.7.3:
    resolution: {integrity: sha512-N4x3/CJyZ+SUb0j05mCS8dRe/mL6/w+GfKgDUOInZ1SodEziD5XvzyuvjafW3T1zQsOFm0BFiXnY+DzH99U79g==}

  zstddec@0.3.4:
    resolution: {integrity: sha512-3Y/NMP6MNdp9b0fWhjCUGiybog7RC3EbUSIJLWnfjylOvnbuGykeu4zYUuH4IRLy5xI7NytXTHN3CWQKIN3cSg==}

snapshots:

  '@alexaltea/capstone-js@5.0.9': {}

  '@biomejs/biome@2.6.13':
    optionalDependencies:
      '@biomejs/cli-android-arm64': 2.6.13
      '@biomejs/cli-android-x64': 2.6.13
      '@biomejs/cli-darwin-arm64': 2.6.13
      '@biomejs/cli-darwin-x64': 2.6.13
      '@biomejs/cli-linux-arm64': 2.6.13
      '@biomejs/cli-linux-arm64-musl': 2.6.13
      '@biomejs/cli-linux-x64': 2.6.13
      '@biomejs/cli-linux-x64-musl': 2.6.13
      '@biomejs/cli-win32-arm64': 2.6.13
      '@biomejs/cli-win32-x64': 2.6.13

  '@biomejs/cli-android-arm64@2.6.13':
    optional: true

  '@biomejs/cli-android-x64@2.6.13':
    optional: true

  '@biomejs/cli-darwin-arm64@2.6.13':
    optional: true

  '@biomejs/cli-darwin-x64@2.6.13':
    optional: true

  '@biomejs/cli-linux-arm64-musl@2.6.13':
    optional: true

  '@biomejs/cli-linux-arm64@2.6.13':
    optional: true

  '@biomejs/cli-linux-x64-musl@2.6.13':
    optional: true

  '@biomejs/cli-linux-x64@2.6.13':
    optional: true

  '@biomejs/cli-win32-arm64@2.6.13':
    optional: true

  '@biomejs/cli-win32-x64@2.6.13':
    optional: true

  '@changesets/apply-release-plan@8.2.0':
    dependencies:
      '@changesets/config': 4.1.0
      '@changesets/format': 0.1.3
      '@changesets/git': 4.0.2
      '@changesets/should-skip-package': 1.0.1
      '@changesets/types': 7.1.0
      import-meta-resolve: 4.2.0
      jsonc-parser: 3.3.1
      semver: 7.8.6

  '@changesets/assemble-release-plan@7.1.0':
    dependencies:
      '@changesets/errors': 1.0.0
      '@changesets/get-dependents-graph': 3.0.1
      '@changesets/should-skip-package': 1.0.1
      '@changesets/types': 7.1.0
      semver: 7.8.6

  '@changesets/changelog-git@1.0.1':
    dependencies:
      '@changesets/types': 7.1.0

  '@changesets/cli@3.2.0':
    dependencies:
      '@changesets/apply-release-plan': 8.2.0
      '@changesets/assemble-release-plan': 7.1.0
      '@changesets/changelog-git': 1.0.1
      '@changesets/config': 4.1.0
      '@changesets/errors': 1.0.0
      '@changesets/get-dependents-graph': 3.0.1
      '@changesets/git': 4.0.2
      '@changesets/pre': 3.0.1
      '@changesets/read': 1.1.0
      '@changesets/should-skip-package': 1.0.1
      '@changesets/types': 7.1.0
      '@changesets/write': 1.1.1
      '@clack/prompts': 1.9.1
      '@manypkg/get-packages': 3.1.0
      '@pnpm/deps.graph-sequencer': 1100.0.1
      cac: 7.1.1
      import-meta-resolve: 4.2.0
      launch-editor: 2.14.2
      package-manager-detector: 1.11.0
      semver: 7.8.6
      tinyexec: 1.6.0

  '@changesets/config@4.1.0':
    dependencies:
      '@changesets/get-dependents-graph': 3.0.1
      '@changesets/should-skip-package': 1.0.1
      '@changesets/types': 7.1.0
      '@manypkg/get-packages': 3.1.0
      picomatch: 4.0.7

  '@changesets/errors@1.0.0': {}

  '@changesets/format@0.1.3':
    dependencies:
      package-manager-detector: 1.11.0
      tinyexec: 1.6.0

  '@changesets/get-dependents-graph@3.0.1':
    dependencies:
      '@changesets/types': 7.1.0
      semver: 7.8.6

  '@changesets/git@4.0.2':
    dependencies:
      '@changesets/errors': 1.0.0
      '@changesets/types': 7.1.0
      '@manypkg/get-packages': 3.1.0
      picomatch: 4.0.7
      tinyexec: 1.6.0

  '@changesets/parse@1.1.0':
    dependencies:
      '@changesets/types': 7.1.0
      yaml: 2.9.1

  '@changesets/pre@3.0.1':
    dependencies:
      '@changesets/errors': 1.0.0
      '@changesets/types': 7.1.0
      '@manypkg/get-packages': 3.1.0

  '@changesets/read@1.1.0':
    dependencies:
      '@changesets/git': 4.0.2
      '@changesets/parse': 1.1.0
      '@changesets/types': 7.1.0

  '@changesets/should-skip-package@1.0.1':
    dependencies:
      '@changesets/types': 7.1.0

  '@changesets/types@7.1.0': {}

  '@changesets/write@1.1.1':
    dependencies:
      '@changesets/format': 0.1.3
      '@changesets/types': 7.1.0
      human-id: 4.2.2
      yaml: 2.9.1

  '@clack/core@1.6.1':
    dependencies:
      fast-string-width: 3.0.2
      fast-wrap-ansi: 0.2.4
      sisteransi: 2.0.1

  '@clack/prompts@1.9.1':
    dependencies:
      '@clack/core': 1.6.1
      fast-string-width: 3.0.2
      fast-wrap-ansi: 0.2.4
      sisteransi: 2.0.1

  '@duckdb/node-api@2.0.1-r.2':
    dependencies:
      '@duckdb/node-bindings': 2.0.1-r.2
    optional: true

  '@duckdb/node-bindings-darwin-arm64@2.0.1-r.2':
    optional: true

  '@duckdb/node-bindings-darwin-x64@2.0.1-r.2':
    optional: true

  '@duckdb/node-bindings-linux-arm64-musl@2.0.1-r.2':
    optional: true

  '@duckdb/node-bindings-linux-arm64@2.0.1-r.2':
    optional: true

  '@duckdb/node-bindings-linux-x64-musl@2.0.1-r.2':
    optional: true

  '@duckdb/node-bindings-linux-x64@2.0.1-r.2':
    optional: true

  '@duckdb/node-bindings-win32-arm64@2.0.1-r.2':
    optional: true

  '@duckdb/node-bindings-win32-x64@2.0.1-r.2':
    optional: true

  '@duckdb/node-bindings@2.0.1-r.2':
    dependencies:
      detect-libc: 2.1.2
    optionalDependencies:
      '@duckdb/node-bindings-darwin-arm64': 2.0.1-r.2
      '@duckdb/node-bindings-darwin-x64': 2.0.1-r.2
      '@duckdb/node-bindings-linux-arm64': 2.0.1-r.2
      '@duckdb/node-bindings-linux-arm64-musl': 2.0.1-r.2
      '@duckdb/node-bindings-linux-x64': 2.0.1-r.2
      '@duckdb/node-bindings-linux-x64-musl': 2.0.1-r.2
      '@duckdb/node-bindings-win32-arm64': 2.0.1-r.2
      '@duckdb/node-bindings-win32-x64': 2.0.1-r.2
    optional: true

  '@esbuild/aix-ppc64@0.28.2':
    optional: true

  '@esbuild/android-arm64@0.28.2':
    optional: true

  '@esbuild/android-arm@0.28.2':
    optional: true

  '@esbuild/android-x64@0.28.2':
    optional: true

  '@esbuild/darwin-arm64@0.28.2':
    optional: true

  '@esbuild/darwin-x64@0.28.2':
    optional: true

  '@esbuild/freebsd-arm64@0.28.2':
    optional: true

  '@esbuild/freebsd-x64@0.28.2':
    optional: true

  '@esbuild/linux-arm64@0.28.2':
    optional: true

  '@esbuild/linux-arm@0.28.2':
    optional: true

  '@esbuild/linux-ia32@0.28.2':
    optional: true

  '@esbuild/linux-loong64@0.28.2':
    optional: true

  '@esbuild/linux-mips64el@0.28.2':
    optional: true

  '@esbuild/linux-ppc64@0.28.2':
    optional: true

  '@esbuild/linux-riscv64@0.28.2':
    optional: true

  '@esbuild/linux-s390x@0.28.2':
    optional: true

  '@esbuild/linux-x64@0.28.2':
    optional: true

  '@esbuild/netbsd-arm64@0.28.2':
    optional: true

  '@esbuild/netbsd-x64@0.28.2':
    optional: true

  '@esbuild/openbsd-arm64@0.28.2':
    optional: true

  '@esbuild/openbsd-x64@0.28.2':
    optional: true

  '@esbuild/openharmony-arm64@0.28.2':
    optional: true

  '@esbuild/sunos-x64@0.28.2':
    optional: true

  '@esbuild/win32-arm64@0.28.2':
    optional: true

  '@esbuild/win32-ia32@0.28.2':
    optional: true

  '@esbuild/win32-x64@0.28.2':
    optional: true

  '@firefox-devtools/profiler-cli@0.10.0': {}

  '@jridgewell/gen-mapping@0.3.13':
    dependencies:
      '@jridgewell/sourcemap-codec': 1.6.0
      '@jridgewell/trace-mapping': 0.3.31

  '@jridgewell/resolve-uri@3.1.3': {}

  '@jridgewell/sourcemap-codec@1.6.0': {}

  '@jridgewell/trace-mapping@0.3.31':
    dependencies:
      '@jridgewell/resolve-uri': 3.1.3
      '@jridgewell/sourcemap-codec': 1.6.0

  '@koromix/koffi-android-arm64@3.5.1':
    optional: true

  '@koromix/koffi-android-x64@3.5.1':
    optional: true

  '@koromix/koffi-darwin-arm64@3.5.1':
    optional: true

  '@koromix/koffi-darwin-x64@3.5.1':
    optional: true

  '@koromix/koffi-freebsd-arm64@3.5.1':
    optional: true

  '@koromix/koffi-freebsd-ia32@3.5.1':
    optional: true

  '@koromix/koffi-freebsd-x64@3.5.1':
    optional: true

  '@koromix/koffi-linux-arm64@3.5.1':
    optional: true

  '@koromix/koffi-linux-arm@3.5.1':
    optional: true

  '@koromix/koffi-linux-ia32@3.5.1':
    optional: true

  '@koromix/koffi-linux-loong64@3.5.1':
    optional: true

  '@koromix/koffi-linux-ppc64@3.5.1':
    optional: true

  '@koromix/koffi-linux-riscv64@3.5.1':
    optional: true

  '@koromix/koffi-linux-x64@3.5.1':
    optional: true

  '@koromix/koffi-openbsd-arm64@3.5.1':
    optional: true

  '@koromix/koffi-openbsd-ia32@3.5.1':
    optional: true

  '@koromix/koffi-openbsd-x64@3.5.1':
    optional: true

  '@koromix/koffi-win32-arm64@3.5.1':
    optional: true

  '@koromix/koffi-win32-ia32@3.5.1':
    optional: true

  '@koromix/koffi-win32-x64@3.5.1':
    optional: true

  '@manypkg/find-root@3.1.0':
    dependencies:
      '@manypkg/tools': 2.1.2

  '@manypkg/get-packages@3.1.0':
    dependencies:
      '@manypkg/find-root': 3.1.0
      '@manypkg/tools': 2.1.2

  '@manypkg/tools@2.1.2':
    dependencies:
      jju: 1.4.0
      tinyglobby: 0.2.17
      yaml: 2.9.1

  '@oxc-parser/binding-android-arm-eabi@0.166.0':
    optional: true

  '@oxc-parser/binding-android-arm64@0.166.0':
    optional: true

  '@oxc-parser/binding-darwin-arm64@0.166.0':
    optional: true

  '@oxc-parser/binding-darwin-x64@0.166.0':
    optional: true

  '@oxc-parser/binding-freebsd-x64@0.166.0':
    optional: true

  '@oxc-parser/binding-linux-arm-gnueabihf@0.166.0':
    optional: true

  '@oxc-parser/binding-linux-arm-musleabihf@0.166.0':
    optional: true

  '@oxc-parser/binding-linux-arm64-gnu@0.166.0':
    optional: true

  '@oxc-parser/binding-linux-arm64-musl@0.166.0':
    optional: true

  '@oxc-parser/binding-linux-ppc64-gnu@0.166.0':
    optional: true

  '@oxc-parser/binding-linux-riscv64-gnu@0.166.0':
    optional: true

  '@oxc-parser/binding-linux-riscv64-musl@0.166.0':
    optional: true

  '@oxc-parser/binding-linux-s390x-gnu@0.166.0':
    optional: true

  '@oxc-parser/binding-linux-x64-gnu@0.166.0':
    optional: true

  '@oxc-parser/binding-linux-x64-musl@0.166.0':
    optional: true

  '@oxc-parser/binding-openharmony-arm64@0.166.0':
    optional: true

  '@oxc-parser/binding-win32-arm64-msvc@0.166.0':
    optional: true

  '@oxc-parser/binding-win32-ia32-msvc@0.166.0':
    optional: true

  '@oxc-parser/binding-win32-x64-msvc@0.166.0':
    optional: true

  '@oxc-project/types@0.164.0': {}

  '@oxc-project/types@0.166.0': {}

  '@pnpm/deps.graph-sequencer@1100.0.1': {}

  '@publint/pack@0.1.7':
    dependencies:
      tinyexec: 1.6.0

  '@puppeteer/browsers@3.3.3':
    dependencies:
      modern-tar: 0.8.7
      yargs: 18.2.1

  '@rolldown/binding-android-arm-eabi@1.6.0':
    optional: true

  '@rolldown/binding-android-arm64@1.6.0':
    optional: true

  '@rolldown/binding-darwin-arm64@1.6.0':
    optional: true

  '@rolldown/binding-darwin-x64@1.6.0':
    optional: true

  '@rolldown/binding-freebsd-x64@1.6.0':
    optional: true

  '@rolldown/binding-linux-arm-gnueabihf@1.6.0':
    optional: true

  '@rolldown/binding-linux-arm64-gnu@1.6.0':
    optional: true

  '@rolldown/binding-linux-arm64-musl@1.6.0':
    optional: true

  '@rolldown/binding-linux-ppc64-gnu@1.6.0':
    optional: true

  '@rolldown/binding-linux-s390x-gnu@1.6.0':
    optional: true

  '@rolldown/binding-linux-x64-gnu@1.6.0':
    optional: true

  '@rolldown/binding-linux-x64-musl@1.6.0':
    optional: true

  '@rolldown/binding-openharmony-arm64@1.6.0':
    optional: true

  '@rolldown/binding-wasm32-wasi@1.6.0':
    dependencies:
      '@oxc-project/types': 0.164.0
    optional: true

  '@rolldown/binding-win32-arm64-msvc@1.6.0':
    optional: true

  '@rolldown/binding-win32-x64-msvc@1.6.0':
    optional: true

  '@rolldown/pluginutils@1.1.2': {}

  '@rollup/rollup-android-arm-eabi@4.71.1':
    optional: true

  '@rollup/rollup-android-arm64@4.71.1':
    optional: true

  '@rollup/rollup-android-x64@4.71.1':
    optional: true

  '@rollup/rollup-darwin-arm64@4.71.1':
    optional: true

  '@rollup/rollup-darwin-x64@4.71.1':
    optional: true

  '@rollup/rollup-freebsd-arm64@4.71.1':
    optional: true

  '@rollup/rollup-freebsd-x64@4.71.1':
    optional: true

  '@rollup/rollup-linux-arm-gnueabihf@4.71.1':
    optional: true

  '@rollup/rollup-linux-arm-musleabihf@4.71.1':
    optional: true

  '@rollup/rollup-linux-arm64-gnu@4.71.1':
    optional: true

  '@rollup/rollup-linux-arm64-musl@4.71.1':
    optional: true

  '@rollup/rollup-linux-loong64-gnu@4.71.1':
    optional: true

  '@rollup/rollup-linux-loong64-musl@4.71.1':
    optional: true

  '@rollup/rollup-linux-ppc64-gnu@4.71.1':
    optional: true

  '@rollup/rollup-linux-ppc64-musl@4.71.1':
    optional: true

  '@rollup/rollup-linux-riscv64-gnu@4.71.1':
    optional: true

  '@rollup/rollup-linux-riscv64-musl@4.71.1':
    optional: true

  '@rollup/rollup-linux-s390x-gnu@4.71.1':
    optional: true

  '@rollup/rollup-linux-x64-gnu@4.71.1':
    optional: true

  '@rollup/rollup-linux-x64-musl@4.71.1':
    optional: true

  '@rollup/rollup-openbsd-x64@4.71.1':
    optional: true

  '@rollup/rollup-openharmony-arm64@4.71.1':
    optional: true

  '@rollup/rollup-win32-arm64-msvc@4.71.1':
    optional: true

  '@rollup/rollup-win32-ia32-msvc@4.71.1':
    optional: true

  '@rollup/rollup-win32-x64-gnu@4.71.1':
    optional: true

  '@rollup/rollup-win32-x64-msvc@4.71.1':
    optional: true

  '@turbo/darwin-64@2.11.20':
    optional: true

  '@turbo/darwin-arm64@2.11.20':
    optional: true

  '@turbo/linux-64@2.11.20':
    optional: true

  '@turbo/linux-arm64@2.11.20':
    optional: true

  '@turbo/windows-64@2.11.20':
    optional: true

  '@turbo/windows-arm64@2.11.20':
    optional: true

  '@types/chai@5.2.3':
    dependencies:
      '@types/deep-eql': 4.0.2
      assertion-error: 2.0.1

  '@types/deep-eql@4.0.2': {}

  '@types/estree@1.0.11': {}

  '@types/node@26.6.13':
    dependencies:
      undici-types: 8.9.0

  '@typescript/typescript-aix-ppc64@7.1.2':
    optional: true

  '@typescript/typescript-android-arm64@7.1.2':
    optional: true

  '@typescript/typescript-darwin-arm64@7.1.2':
    optional: true

  '@typescript/typescript-darwin-x64@7.1.2':
    optional: true

  '@typescript/typescript-freebsd-arm64@7.1.2':
    optional: true

  '@typescript/typescript-freebsd-x64@7.1.2':
    optional: true

  '@typescript/typescript-linux-arm64@7.1.2':
    optional: true

  '@typescript/typescript-linux-arm@7.1.2':
    optional: true

  '@typescript/typescript-linux-loong64@7.1.2':
    optional: true

  '@typescript/typescript-linux-mips64el@7.1.2':
    optional: true

  '@typescript/typescript-linux-ppc64@7.1.2':
    optional: true

  '@typescript/typescript-linux-riscv64@7.1.2':
    optional: true

  '@typescript/typescript-linux-s390x@7.1.2':
    optional: true

  '@typescript/typescript-linux-x64@7.1.2':
    optional: true

  '@typescript/typescript-netbsd-arm64@7.1.2':
    optional: true

  '@typescript/typescript-netbsd-x64@7.1.2':
    optional: true

  '@typescript/typescript-openbsd-arm64@7.1.2':
    optional: true

  '@typescript/typescript-openbsd-x64@7.1.2':
    optional: true

  '@typescript/typescript-sunos-x64@7.1.2':
    optional: true

  '@typescript/typescript-win32-arm64@7.1.2':
    optional: true

  '@typescript/typescript-win32-x64@7.1.2':
    optional: true

  '@vitest/mocker@5.1.2(vite@8.4.6(@types/node@26.6.13)(esbuild@0.28.2)(yaml@2.9.1))':
    dependencies:
      '@jridgewell/trace-mapping': 0.3.31
      '@vitest/spy': 5.1.2
      estree-walker: 3.0.3
      magic-string: 1.5.4
    optionalDependencies:
      vite: 8.4.6(@types/node@26.6.13)(esbuild@0.28.2)(yaml@2.9.1)

  '@vitest/spy@5.1.2': {}

  acorn@8.19.2: {}

  ansi-regex@6.6.0: {}

  ansi-styles@6.2.3: {}

  any-promise@1.3.0: {}

  assertion-error@2.0.1: {}

  bundle-require@5.1.0(esbuild@0.28.2):
    dependencies:
      esbuild: 0.28.2
      load-tsconfig: 0.2.5

  cac@7.1.1: {}

  chai@6.3.0: {}

  chokidar@5.0.0:
    dependencies:
      readdirp: 5.1.1

  chromium-bidi@157.0.8090-0(devtools-protocol@0.0.1756183):
    dependencies:
      devtools-protocol: 0.0.1756183
      mitt: 3.0.1
      zod: 4.7.3

  cliui@9.0.1:
    dependencies:
      string-width: 7.2.0
      strip-ansi: 7.2.0
      wrap-ansi: 9.0.2

  commander@15.1.0: {}

  commander@4.1.1: {}

  confbox@0.1.8: {}

  consola@3.4.2: {}

  detect-libc@2.1.2: {}

  devtools-protocol@0.0.1756183: {}

  emoji-regex@10.6.0: {}

  es-module-lexer@2.3.2: {}

  esbuild@0.28.2:
    optionalDependencies:
      '@esbuild/aix-ppc64': 0.28.2
      '@esbuild/android-arm': 0.28.2
      '@esbuild/android-arm64': 0.28.2
      '@esbuild/android-x64': 0.28.2
      '@esbuild/darwin-arm64': 0.28.2
      '@esbuild/darwin-x64': 0.28.2
      '@esbuild/freebsd-arm64': 0.28.2
      '@esbuild/freebsd-x64': 0.28.2
      '@esbuild/linux-arm': 0.28.2
      '@esbuild/linux-arm64': 0.28.2
      '@esbuild/linux-ia32': 0.28.2
      '@esbuild/linux-loong64': 0.28.2
      '@esbuild/linux-mips64el': 0.28.2
      '@esbuild/linux-ppc64': 0.28.2
      '@esbuild/linux-riscv64': 0.28.2
      '@esbuild/linux-s390x': 0.28.2
      '@esbuild/linux-x64': 0.28.2
      '@esbuild/netbsd-arm64': 0.28.2
      '@esbuild/netbsd-x64': 0.28.2
      '@esbuild/openbsd-arm64': 0.28.2
      '@esbuild/openbsd-x64': 0.28.2
      '@esbuild/openharmony-arm64': 0.28.2
      '@esbuild/sunos-x64': 0.28.2
      '@esbuild/win32-arm64': 0.28.2
      '@esbuild/win32-ia32': 0.28.2
      '@esbuild/win32-x64': 0.28.2

  escalade@3.2.0: {}

  estree-walker@3.0.3:
    dependencies:
      '@types/estree': 1.0.11

  expect-type@1.5.0: {}

  fast-check@5.0.1:
    dependencies:
      pure-rand: 8.4.2

  fast-string-truncated-width@3.0.3: {}

  fast-string-width@3.0.2:
    dependencies:
      fast-string-truncated-width: 3.0.3

  fast-wrap-ansi@0.2.4:
    dependencies:
      fast-string-width: 3.0.2

  fdir@6.5.0(picomatch@4.0.7):
    optionalDependencies:
      picomatch: 4.0.7

  fix-dts-default-cjs-exports@1.0.1:
    dependencies:
      magic-string: 0.30.21
      mlly: 1.8.2
      rollup: 4.71.1

  fsevents@2.3.3:
    optional: true

  gecko-profiler-demangle@0.4.0: {}

  get-caller-file@2.0.5: {}

  get-east-asian-width@1.7.0: {}

  human-id@4.2.2: {}

  hyparquet-writer@0.17.0:
    dependencies:
      hyparquet: 1.31.5

  hyparquet@1.31.5: {}

  hyparquet@1.35.6: {}

  iced-x86@1.21.0: {}

  import-meta-resolve@4.2.0: {}

  jju@1.4.0: {}

  joycon@3.1.1: {}

  jsonc-parser@3.3.1: {}

  koffi@3.5.1:
    optionalDependencies:
      '@koromix/koffi-android-arm64': 3.5.1
      '@koromix/koffi-android-x64': 3.5.1
      '@koromix/koffi-darwin-arm64': 3.5.1
      '@koromix/koffi-darwin-x64': 3.5.1
      '@koromix/koffi-freebsd-arm64': 3.5.1
      '@koromix/koffi-freebsd-ia32': 3.5.1
      '@koromix/koffi-freebsd-x64': 3.5.1
      '@koromix/koffi-linux-arm': 3.5.1
      '@koromix/koffi-linux-arm64': 3.5.1
      '@koromix/koffi-linux-ia32': 3.5.1
      '@koromix/koffi-linux-loong64': 3.5.1
      '@koromix/koffi-linux-ppc64': 3.5.1
      '@koromix/koffi-linux-riscv64': 3.5.1
      '@koromix/koffi-linux-x64': 3.5.1
      '@koromix/koffi-openbsd-arm64': 3.5.1
      '@koromix/koffi-openbsd-ia32': 3.5.1
      '@koromix/koffi-openbsd-x64': 3.5.1
      '@koromix/koffi-win32-arm64': 3.5.1
      '@koromix/koffi-win32-ia32': 3.5.1
      '@koromix/koffi-win32-x64': 3.5.1

  launch-editor@2.14.2:
    dependencies:
      picocolors: 1.1.1
      shell-quote: 1.12.1

  lightningcss-android-arm64@1.33.0:
    optional: true

  lightningcss-darwin-arm64@1.33.0:
    optional: true

  lightningcss-darwin-x64@1.33.0:
    optional: true

  lightningcss-freebsd-x64@1.33.0:
    optional: true

  lightningcss-linux-arm-gnueabihf@1.33.0:
    optional: true

  lightningcss-linux-arm64-gnu@1.33.0:
    optional: true

  lightningcss-linux-arm64-musl@1.33.0:
    optional: true

  lightningcss-linux-x64-gnu@1.33.0:
    optional: true

  lightningcss-linux-x64-musl@1.33.0:
    optional: true

  lightningcss-win32-arm64-msvc@1.33.0:
    optional: true

  lightningcss-win32-x64-msvc@1.33.0:
    optional: true

  lightningcss@1.33.0:
    dependencies:
      detect-libc: 2.1.2
    optionalDependencies:
      lightningcss-android-arm64: 1.33.0
      lightningcss-darwin-arm64: 1.33.0
      lightningcss-darwin-x64: 1.33.0
      lightningcss-freebsd-x64: 1.33.0
      lightningcss-linux-arm-gnueabihf: 1.33.0
      lightningcss-linux-arm64-gnu: 1.33.0
      lightningcss-linux-arm64-musl: 1.33.0
      lightningcss-linux-x64-gnu: 1.33.0
      lightningcss-linux-x64-musl: 1.33.0
      lightningcss-win32-arm64-msvc: 1.33.0
      lightningcss-win32-x64-msvc: 1.33.0

  lilconfig@3.1.5: {}

  lines-and-columns@1.2.4: {}

  load-tsconfig@0.2.5: {}

  magic-string@0.30.21:
    dependencies:
      '@jridgewell/sourcemap-codec': 1.6.0

  magic-string@1.5.4:
    dependencies:
      '@jridgewell/sourcemap-codec': 1.6.0

  mitt@3.0.1: {}

  mlly@1.8.2:
    dependencies:
      acorn: 8.19.2
      pathe: 2.0.3
      pkg-types: 1.3.1
      ufo: 1.6.4

  modern-tar@0.8.7: {}

  mri@1.2.0: {}

  mz@2.7.0:
    dependencies:
      any-promise: 1.3.0
      object-assign: 4.1.1
      thenify-all: 1.6.0

  nanoid@3.3.20: {}

  napi-windows-process-start-time@0.1.0:
    optional: true

  object-assign@4.1.1: {}

  obug@3.0.0: {}

  oxc-parser@0.166.0:
    dependencies:
      '@oxc-project/types': 0.166.0
    optionalDependencies:
      '@oxc-parser/binding-android-arm-eabi': 0.166.0
      '@oxc-parser/binding-android-arm64': 0.166.0
      '@oxc-parser/binding-darwin-arm64': 0.166.0
      '@oxc-parser/binding-darwin-x64': 0.166.0
      '@oxc-parser/binding-freebsd-x64': 0.166.0
      '@oxc-parser/binding-linux-arm-gnueabihf': 0.166.0
      '@oxc-parser/binding-linux-arm-musleabihf': 0.166.0
      '@oxc-parser/binding-linux-arm64-gnu': 0.166.0
      '@oxc-parser/binding-linux-arm64-musl': 0.166.0
      '@oxc-parser/binding-linux-ppc64-gnu': 0.166.0
      '@oxc-parser/binding-linux-riscv64-gnu': 0.166.0
      '@oxc-parser/binding-linux-riscv64-musl': 0.166.0
      '@oxc-parser/binding-linux-s390x-gnu': 0.166.0
      '@oxc-parser/binding-linux-x64-gnu': 0.166.0
      '@oxc-parser/binding-linux-x64-musl': 0.166.0
      '@oxc-parser/binding-openharmony-arm64': 0.166.0
      '@oxc-parser/binding-win32-arm64-msvc': 0.166.0
      '@oxc-parser/binding-win32-ia32-msvc': 0.166.0
      '@oxc-parser/binding-win32-x64-msvc': 0.166.0

  package-manager-detector@1.11.0: {}

  pathe@2.0.3: {}

  pbf@5.2.1:
    dependencies:
      protocol-buffers-schema: 3.6.1

  picocolors@1.1.1: {}

  picomatch@4.0.7: {}

  pirates@4.0.7: {}

  pkg-types@1.3.1:
    dependencies:
      confbox: 0.1.8
      mlly: 1.8.2
      pathe: 2.0.3

  playwright-core@1.66.1: {}

  postcss-load-config@6.0.1(postcss@8.5.36)(yaml@2.9.1):
    dependencies:
      lilconfig: 3.1.5
    optionalDependencies:
      postcss: 8.5.36
      yaml: 2.9.1

  postcss@8.5.36:
    dependencies:
      nanoid: 3.3.20
      picocolors: 1.1.1
      source-map-js: 1.3.0

  protocol-buffers-schema@3.6.1: {}

  publint@0.3.25:
    dependencies:
      '@publint/pack': 0.1.7
      package-manager-detector: 1.11.0
      picocolors: 1.1.1
      sade: 1.8.1

  puppeteer-core@26.3.0:
    dependencies:
      '@puppeteer/browsers': 3.3.3
      chromium-bidi: 157.0.8090-0(devtools-protocol@0.0.1756183)
      devtools-protocol: 0.0.1756183
      typed-query-selector: 2.12.5
      webdriver-bidi-protocol: 1.0.2
      ws: 8.23.4
    transitivePeerDependencies:
      - bufferutil
      - proxy-agent
      - utf-8-validate
      - yauzl

  pure-rand@8.4.2: {}

  readdirp@5.1.1: {}

  resolve-from@5.0.0: {}

  rolldown@1.6.0:
    dependencies:
      '@oxc-project/types': 0.164.0
      '@rolldown/pluginutils': 1.1.2
    optionalDependencies:
      '@rolldown/binding-android-arm-eabi': 1.6.0
      '@rolldown/binding-android-arm64': 1.6.0
      '@rolldown/binding-darwin-arm64': 1.6.0
      '@rolldown/binding-darwin-x64': 1.6.0
      '@rolldown/binding-freebsd-x64': 1.6.0
      '@rolldown/binding-linux-arm-gnueabihf': 1.6.0
      '@rolldown/binding-linux-arm64-gnu': 1.6.0
      '@rolldown/binding-linux-arm64-musl': 1.6.0
      '@rolldown/binding-linux-ppc64-gnu': 1.6.0
      '@rolldown/binding-linux-s390x-gnu': 1.6.0
      '@rolldown/binding-linux-x64-gnu': 1.6.0
      '@rolldown/binding-linux-x64-musl': 1.6.0
      '@rolldown/binding-openharmony-arm64': 1.6.0
      '@rolldown/binding-wasm32-wasi': 1.6.0
      '@rolldown/binding-win32-arm64-msvc': 1.6.0
      '@rolldown/binding-win32-x64-msvc': 1.6.0

  rollup@4.71.1:
    dependencies:
      '@types/estree': 1.0.11
    optionalDependencies:
      '@rollup/rollup-android-arm-eabi': 4.71.1
      '@rollup/rollup-android-arm64': 4.71.1
      '@rollup/rollup-android-x64': 4.71.1
      '@rollup/rollup-darwin-arm64': 4.71.1
      '@rollup/rollup-darwin-x64': 4.71.1
      '@rollup/rollup-freebsd-arm64': 4.71.1
      '@rollup/rollup-freebsd-x64': 4.71.1
      '@rollup/rollup-linux-arm-gnueabihf': 4.71.1
      '@rollup/rollup-linux-arm-musleabihf': 4.71.1
      '@rollup/rollup-linux-arm64-gnu': 4.71.1
      '@rollup/rollup-linux-arm64-musl': 4.71.1
      '@rollup/rollup-linux-loong64-gnu': 4.71.1
      '@rollup/rollup-linux-loong64-musl': 4.71.1
      '@rollup/rollup-linux-ppc64-gnu': 4.71.1
      '@rollup/rollup-linux-ppc64-musl': 4.71.1
      '@rollup/rollup-linux-riscv64-gnu': 4.71.1
      '@rollup/rollup-linux-riscv64-musl': 4.71.1
      '@rollup/rollup-linux-s390x-gnu': 4.71.1
      '@rollup/rollup-linux-x64-gnu': 4.71.1
      '@rollup/rollup-linux-x64-musl': 4.71.1
      '@rollup/rollup-openbsd-x64': 4.71.1
      '@rollup/rollup-openharmony-arm64': 4.71.1
      '@rollup/rollup-win32-arm64-msvc': 4.71.1
      '@rollup/rollup-win32-ia32-msvc': 4.71.1
      '@rollup/rollup-win32-x64-gnu': 4.71.1
      '@rollup/rollup-win32-x64-msvc': 4.71.1
      fsevents: 2.3.3

  sade@1.8.1:
    dependencies:
      mri: 1.2.0

  semver@7.8.6: {}

  shell-quote@1.12.1: {}

  sisteransi@2.0.1: {}

  source-map-js@1.3.0: {}

  std-env@4.3.0: {}

  string-width@7.2.0:
    dependencies:
      emoji-regex: 10.6.0
      get-east-asian-width: 1.7.0
      strip-ansi: 7.2.0

  string-width@8.3.0:
    dependencies:
      get-east-asian-width: 1.7.0
      strip-ansi: 7.2.0

  strip-ansi@7.2.0:
    dependencies:
      ansi-regex: 6.6.0

  sucrase@3.35.1:
    dependencies:
      '@jridgewell/gen-mapping': 0.3.13
      commander: 4.1.1
      lines-and-columns: 1.2.4
      mz: 2.7.0
      pirates: 4.0.7
      tinyglobby: 0.2.17
      ts-interface-checker: 0.1.13

  thenify-all@1.6.0:
    dependencies:
      thenify: 3.3.1

  thenify@3.3.1:
    dependencies:
      any-promise: 1.3.0

  tinybench@6.2.7: {}

  tinyexec@1.6.0: {}

  tinyglobby@0.2.17:
    dependencies:
      fdir: 6.5.0(picomatch@4.0.7)
      picomatch: 4.0.7

  tree-kill@1.2.2: {}

  ts-interface-checker@0.1.13: {}

  tsup@9.0.0(postcss@8.5.36)(typescript@7.1.2)(yaml@2.9.1):
    dependencies:
      bundle-require: 5.1.0(esbuild@0.28.2)
      cac: 7.1.1
      chokidar: 5.0.0
      consola: 3.4.2
      esbuild: 0.28.2
      fix-dts-default-cjs-exports: 1.0.1
      joycon: 3.1.1
      obug: 3.0.0
      picocolors: 1.1.1
      postcss-load-config: 6.0.1(postcss@8.5.36)(yaml@2.9.1)
      resolve-from: 5.0.0
      rollup: 4.71.1
      source-map-js: 1.3.0
      sucrase: 3.35.1
      tinyexec: 1.6.0
      tinyglobby: 0.2.17
      tree-kill: 1.2.2
    optionalDependencies:
      postcss: 8.5.36
      typescript: 7.1.2
    transitivePeerDependencies:
      - jiti
      - tsx
      - yaml

  turbo@2.11.20:
    optionalDependencies:
      '@turbo/darwin-64': 2.11.20
      '@turbo/darwin-arm64': 2.11.20
      '@turbo/linux-64': 2.11.20
      '@turbo/linux-arm64': 2.11.20
      '@turbo/windows-64': 2.11.20
      '@turbo/windows-arm64': 2.11.20

  typed-query-selector@2.12.5: {}

  typescript@7.1.2:
    optionalDependencies:
      '@typescript/typescript-aix-ppc64': 7.1.2
      '@typescript/typescript-android-arm64': 7.1.2
      '@typescript/typescript-darwin-arm64': 7.1.2
      '@typescript/typescript-darwin-x64': 7.1.2
      '@typescript/typescript-freebsd-arm64': 7.1.2
      '@typescript/typescript-freebsd-x64': 7.1.2
      '@typescript/typescript-linux-arm': 7.1.2
      '@typescript/typescript-linux-arm64': 7.1.2
      '@typescript/typescript-linux-loong64': 7.1.2
      '@typescript/typescript-linux-mips64el': 7.1.2
      '@typescript/typescript-linux-ppc64': 7.1.2
      '@typescript/typescript-linux-riscv64': 7.1.2
      '@typescript/typescript-linux-s390x': 7.1.2
      '@typescript/typescript-linux-x64': 7.1.2
      '@typescript/typescript-netbsd-arm64': 7.1.2
      '@typescript/typescript-netbsd-x64': 7.1.2
      '@typescript/typescript-openbsd-arm64': 7.1.2
      '@typescript/typescript-openbsd-x64': 7.1.2
      '@typescript/typescript-sunos-x64': 7.1.2
      '@typescript/typescript-win32-arm64': 7.1.2
      '@typescript/typescript-win32-x64': 7.1.2

  ufo@1.6.4: {}

  undici-types@8.9.0: {}

  valibot@1.6.0(typescript@7.1.2):
    optionalDependencies:
      typescript: 7.1.2

  vite@8.4.6(@types/node@26.6.13)(esbuild@0.28.2)(yaml@2.9.1):
    dependencies:
      lightningcss: 1.33.0
      picomatch: 4.0.7
      postcss: 8.5.36
      rolldown: 1.6.0
      tinyglobby: 0.2.17
    optionalDependencies:
      '@types/node': 26.6.13
      esbuild: 0.28.2
      fsevents: 2.3.3
      napi-windows-process-start-time: 0.1.0
      yaml: 2.9.1

  vitest@5.1.2(@types/node@26.6.13)(vite@8.4.6(@types/node@26.6.13)(esbuild@0.28.2)(yaml@2.9.1)):
    dependencies:
      '@types/chai': 5.2.3
      '@vitest/mocker': 5.1.2(vite@8.4.6(@types/node@26.6.13)(esbuild@0.28.2)(yaml@2.9.1))
      chai: 6.3.0
      es-module-lexer: 2.3.2
      expect-type: 1.5.0
      magic-string: 1.5.4
      obug: 3.0.0
      picomatch: 4.0.7
      std-env: 4.3.0
      tinybench: 6.2.7
      tinyexec: 1.6.0
      tinyglobby: 0.2.17
      vite: 8.4.6(@types/node@26.6.13)(esbuild@0.28.2)(yaml@2.9.1)
      why-is-node-running: 3.2.1
    optionalDependencies:
      '@types/node': 26.6.13
    transitivePeerDependencies:
      - msw

  webdriver-bidi-protocol@1.0.2: {}

  why-is-node-running@3.2.1: {}

  wrap-ansi@9.0.2:
    dependencies:
      ansi-styles: 6.2.3
      string-width: 7.2.0
      strip-ansi: 7.2.0

  ws@8.23.4: {}

  xz-decompress@0.2.3: {}

  y18n@5.0.8: {}

  yaml@2.9.1: {}

  yargs-parser@22.0.1: {}

  yargs@18.2.1:
    dependencies:
      cliui: 9.0.1
      escalade: 3.2.0
      get-caller-file: 2.0.5
      string-width: 8.3.0
      y18n: 5.0.8
      yargs-parser: 22.0.1

  zod@4.7.3: {}

  zstddec@0.3.4: {}
