# The cluster that TTNN's mock device imitates: one Blackhole p150 card, before firmware 19.5.
arch:
  0: blackhole
chips: {}
chips_with_mmio:
  - 0: 0
ethernet_connections: []
harvesting:
  0:
    noc_translation: true
    harvest_mask: 0
    eth_harvesting_mask: 0x120  # TTNN insists on two Ethernet cores and one PCIe core being off.
    pcie_harvesting_mask: 0x2
boards:
  - - board_id: 0x0000040000000000  # Bits 36 and up spell the board type.
    - board_type: p150
    - chips: [0]
