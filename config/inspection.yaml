# Small defects in two sets of photos, by patches and by whole photos. Put your own copies in
# data/inspection: MVTec AD's bottles, and the magnetic tiles of Huang et al. in the same layout.
name: inspection
reference: knfst_complete
false_alarm_rate: 0.05

datasets:
  - {name: bottle, path: data/inspection/bottle, features: [patches, dinov2]}
  - name: tile
    path: data/inspection/tile
    group: 'tile(\d+)_' # the exposures of one tile
    features: [patches, dinov2]

protocols: [predefined]

methods:
  - knfst_complete
  - {name: knn, title: Nearest neighbour, grid: {n_neighbors: 1}}
