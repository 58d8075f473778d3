from hardwon_plugins.anchors.places import with_places as with_places
