# The cluster that TTNN's mock device imitates: one Wormhole n150 card.
arch:
  0: wormhole_b0
chips:
  0: [0, 0, 0, 0]
chips_with_mmio:
  - 0: 0
ethernet_connections: []
harvesting:
  0:
    noc_translation: true
    harvest_mask: 1  # An n150 has one row of cores switched off.
boards:
  - - board_id: 0x0000018000000000  # Bits 36 and up spell the board type.
    - board_type: n150
    - chips: [0]
