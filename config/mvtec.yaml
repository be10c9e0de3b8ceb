# All fifteen objects of MVTec AD (Bergmann et al. 2019), whose licence you must accept to download
# them. Unpack your copy into data/mvtec, so that data/mvtec/bottle/train/good exists.
name: mvtec
reference: knfst_complete
false_alarm_rate: 0.05

datasets:
  - {name: bottle, path: data/mvtec/bottle, features: [patches]}
  - {name: cable, path: data/mvtec/cable, features: [patches]}
  - {name: capsule, path: data/mvtec/capsule, features: [patches]}
  - {name: carpet, path: data/mvtec/carpet, features: [patches]}
  - {name: grid, path: data/mvtec/grid, features: [patches]}
  - {name: hazelnut, path: data/mvtec/hazelnut, features: [patches]}
  - {name: leather, path: data/mvtec/leather, features: [patches]}
  - {name: metal_nut, path: data/mvtec/metal_nut, features: [patches]}
  - {name: pill, path: data/mvtec/pill, features: [patches]}
  - {name: screw, path: data/mvtec/screw, features: [patches]}
  - {name: tile, path: data/mvtec/tile, features: [patches]}
  - {name: toothbrush, path: data/mvtec/toothbrush, features: [patches]}
  - {name: transistor, path: data/mvtec/transistor, features: [patches]}
  - {name: wood, path: data/mvtec/wood, features: [patches]}
  - {name: zipper, path: data/mvtec/zipper, features: [patches]}

protocols: [predefined]

methods:
  - knfst_complete
  - {name: knn, title: Nearest neighbour, grid: {n_neighbors: 1}}
