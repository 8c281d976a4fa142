appId: app.sitefold.Sitefold
productName: Sitefold
copyright: The Sitefold authors
artifactName: Sitefold-${version}-${os}-${arch}.${ext}
publish: null

directories:
  output: release
  buildResources: assets/icons

files:
  - dist/**
  - assets/**
  - LICENSE
  - "!**/*.map"

# The runs are ES module workers, which are unproven inside an archive.
asar: false
# No native code ships.
npmRebuild: false

electronFuses:
  runAsNode: false
  enableNodeCliInspectArguments: false
  # This fuse also governs NODE_EXTRA_CA_CERTS. The system's certificates are trusted instead.
  enableNodeOptionsEnvironmentVariable: false
  enableCookieEncryption: true
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

win:
  target: nsis
  icon: assets/icons/256x256.png
nsis:
  oneClick: true
  perMachine: false

mac:
  target:
    - target: dmg
      arch: [arm64, x64]
  icon: assets/icons/mac.png
  category: public.app-category.productivity

linux:
  target: [deb, AppImage]
  icon: assets/icons
  category: Network
  maintainer: The Sitefold authors
  # `sitefold` is the command line's name.
  executableName: sitefold-desktop
  syncDesktopName: true
appImage:
  # The default is --no-sandbox.
  executableArgs: []
