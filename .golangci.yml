version: "2"

run:
  allow-serial-runners: true
  build-tags: [qemu, soak]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usetesting
    - wastedassign

  exclusions:
    presets: [std-error-handling] # Close, Flush, Remove and printing

  settings:
    gocritic:
      disabled-checks: [ifElseChain]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming

    # The import rule. Each layer is denied all that the layer above it is denied, and that layer too.
    # Tests may reach upward, to try a package in its real surroundings.
    depguard:
      rules:
        testnet:
          files: ["${config-path}/testnet/**", "!$test"]
          deny:
            - &cli {pkg: github.com/urfave/cli, desc: only cmd/montemesh reads a command line}
        node:
          files: ["${config-path}/node/**", "!$test"]
          deny:
            - *cli
            - &testnet {pkg: github.com/montemesh/montemesh/testnet, desc: &down imports run down the layers in docs/architecture.md}
        volunteer:
          files: ["${config-path}/internal/{dashboard,volunteer,policy}/**", "!$test"]
          deny: [*cli, *testnet, &node {pkg: github.com/montemesh/montemesh/node, desc: *down}]
        lead:
          files: ["${config-path}/internal/{lead,crew,depot,board,store,compute,match,trust,builds,collect}/**", "!$test"]
          deny: [*cli, *testnet, *node, &volunteer {pkg: github.com/montemesh/montemesh/internal/volunteer, desc: *down}]
        scheduling:
          files: ["${config-path}/internal/{sched,ledger,audit,estimate}/**", "!$test"]
          deny: [*cli, *testnet, *node, *volunteer, &lead {pkg: github.com/montemesh/montemesh/internal/lead, desc: *down}]
        mesh:
          files: ["${config-path}/internal/mesh/**", "!$test"]
          deny: [*cli, *testnet, *node, *volunteer, *lead,
            &sched {pkg: github.com/montemesh/montemesh/internal/sched, desc: *down},
            &ledger {pkg: github.com/montemesh/montemesh/internal/ledger, desc: *down},
            &audit {pkg: github.com/montemesh/montemesh/internal/audit, desc: *down}]
        home:
          files: ["${config-path}/internal/{member,home,event,timeline,service}/**", "!$test"]
          deny: [*cli, *testnet, *node, *volunteer, *lead, *sched, *ledger, *audit,
            &mesh {pkg: github.com/montemesh/montemesh/internal/mesh, desc: *down}]
        protocol:
          files: ["${config-path}/protocol/**", "!$test"]
          deny: [*cli, *testnet, *node, *volunteer, *lead, *sched, *ledger, *audit, *mesh,
            &member {pkg: github.com/montemesh/montemesh/internal/member, desc: *down},
            &home {pkg: github.com/montemesh/montemesh/internal/home, desc: *down},
            &event {pkg: github.com/montemesh/montemesh/internal/event, desc: *down}]

        # From here down, a layer names all that it may import from the project.
        sim:
          files: ["${config-path}/internal/{sim,input,native,sandbox,interpreted,wasm}/**", "!$test"]
          list-mode: lax
          deny: &project [*cli, {pkg: github.com/montemesh/montemesh, desc: *down}]
          allow:
            - github.com/montemesh/montemesh/internal/sim
            - github.com/montemesh/montemesh/internal/native
            - github.com/montemesh/montemesh/internal/sandbox
            - &lanes github.com/montemesh/montemesh/internal/lanes
            - &scalar github.com/montemesh/montemesh/internal/scalar
            - &python github.com/montemesh/montemesh/internal/python
            - &ir github.com/montemesh/montemesh/internal/ir
            - &job github.com/montemesh/montemesh/internal/job
            - &tally github.com/montemesh/montemesh/internal/tally
            - &dataset github.com/montemesh/montemesh/internal/dataset
            - &dagcbor github.com/montemesh/montemesh/internal/dagcbor
            - &rngstreams github.com/montemesh/montemesh/rngstreams
        engines:
          files: ["${config-path}/internal/{lanes,scalar,jit}/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [*lanes, *scalar, github.com/montemesh/montemesh/internal/jit, *python, *ir, *job, *tally, *rngstreams]
        compiler:
          files: ["${config-path}/internal/{python,dataset,ir}/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [*python, *dataset, *ir, *job, *tally, *rngstreams]
        values:
          files: ["${config-path}/internal/{job,tally,dagcbor}/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [*dagcbor, *rngstreams]
        rngstreams:
          files: ["${config-path}/rngstreams/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [*rngstreams]

        no-network:
          files: ["${config-path}/internal/{sched,ledger,audit,sim,lanes,python,ir,tally}/**", "${config-path}/rngstreams/**", "!$test"]
          deny:
            - {pkg: net, desc: &offline computing and scheduling know no network}
            - {pkg: github.com/libp2p, desc: *offline}
            - {pkg: github.com/montemesh/montemesh/internal/mesh, desc: *offline}
