# Programs that drive the window as its tests do, but are run by hand, through ./dev.
if is_variable('driver_dep')
  foreach name : ['bench-window', 'take-pictures']
    executable(name, name + '.c', include_directories: '../window', dependencies: driver_dep)
  endforeach
endif
