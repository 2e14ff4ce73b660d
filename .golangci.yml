version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nilerr
    - revive
    - unconvert
    - usestdlibvars
  settings:
    misspell:
      ignore-rules: [importas]
    depguard:
      # Imports run one way; docs/architecture.md draws the layers.
      rules:
        formats:
          files: ["**/internal/{pb,source,tfevent,series,trace}/**", "!$test"]
          deny:
            - {pkg: tbgo/internal/store/index, desc: formats sit below the index}
            - {pkg: tbgo/internal/watch, desc: formats sit below logdir}
        index:
          files: ["**/internal/store/index/**", "!$test"]
          deny:
            - {pkg: tbgo/internal/watch, desc: the index sits below logdir}
        engine:
          files: ["**/internal/{pb,source,tfevent,series,trace,index,logdir}/**", "!$test"]
          deny:
            - {pkg: tbgo/internal/analysis/metrics, desc: the engine sits below the analyses}
            - {pkg: tbgo/internal/analysis/media, desc: the engine sits below the analyses}
            - {pkg: tbgo/internal/analysis/hparams, desc: the engine sits below the analyses}
            - {pkg: tbgo/internal/analysis/graph, desc: the engine sits below the analyses}
            - {pkg: tbgo/internal/analysis/projector, desc: the engine sits below the analyses}
            - {pkg: tbgo/internal/analysis/profile, desc: the engine sits below the analyses}
        analyses:
          files: ["**/internal/{pb,source,tfevent,series,trace,index,logdir,metrics,media,hparams,graph,projector,profile,views}/**", "!$test"]
          deny:
            - {pkg: tbgo/internal/api, desc: analyses know nothing of HTTP}
            - {pkg: tbgo/internal/tbroutes, desc: analyses know nothing of HTTP}
            - {pkg: tbgo/internal/export, desc: export sits above the analyses}
        export:
          files: ["**/internal/{export,listing}/**", "!$test"]
          deny:
            - {pkg: tbgo/internal/api, desc: export knows nothing of HTTP}
            - {pkg: tbgo/internal/tbroutes, desc: export knows nothing of HTTP}
        internal:
          files: ["**/internal/**", "!$test"]
          deny:
            - {pkg: tbgo/server$, desc: the server sits above internal packages}
            - {pkg: tbgo/kernelproxy, desc: the Jupyter side sits above internal packages}
            - {pkg: tbgo/logdirlink, desc: the Jupyter side sits above internal packages}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
