from threadglass.agent import free_folder_names
from threadglass.agent.cli import main

free_folder_names()
main()
