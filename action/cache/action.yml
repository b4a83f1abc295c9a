name: covkeeper's cache
description: Restores or saves a source build of covkeeper. Only the main action uses it.

inputs:
  step:
    description: restore or save.
  key:
    description: Names the sources and the platform.
  path:
    description: The directory that holds the binary.

runs:
  using: composite
  steps:
    - if: inputs.step == 'restore'
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ inputs.key }}
        path: ${{ inputs.path }}
    - if: inputs.step == 'save'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ inputs.key }}
        path: ${{ inputs.path }}
